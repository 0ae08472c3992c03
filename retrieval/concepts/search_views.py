"""The Search page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from retrieval.access import Role, allow
from retrieval.concepts.demo import add_demo


@allow(Role.VIEWER)
@require_GET
def search(request: HttpRequest) -> HttpResponse:
    return redirect("library:library")


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    add_demo()
    return redirect("library:library")
