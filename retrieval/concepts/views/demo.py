from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from retrieval.concepts.demo import add_demo


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    add_demo()
    return redirect("library:library")
