from collections.abc import Callable
from contextlib import nullcontext

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from retrieval.library.room import is_lack_of_room
from retrieval.library.snapshots import snapshot

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def roomy_stack(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """CPython keeps frames in blocks of 16 KB, and maps and unmaps one for each call across an end.

    Loops in templates do that hundreds of times a page. One large frame makes it take a block
    twice as large, in which the rest of the request fits.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        return get_response(request)

    middleware.__code__ = middleware.__code__.replace(co_stacksize=2**15)
    return middleware


def response_headers(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        if response.get("Content-Type", "").startswith("text/html"):
            patch_vary_headers(response, ["HX-Request"])  # One URL is both a page and a part of it.
        if request.headers.get("HX-Request") and response.status_code == 302:
            # Otherwise htmx would follow it, and put a whole page inside the current one.
            response.status_code = 200
            response.headers["HX-Redirect"] = response.headers["Location"]
        return response

    return middleware


def reading_from_a_snapshot(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with snapshot() if request.method == "GET" else nullcontext():
            return get_response(request)

    return middleware


class FullDiskMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        """Django copies uploads for the CSRF check, whose errors skip `process_exception`."""
        if request.content_type == "multipart/form-data" and not hasattr(view, "csrf_exempt"):
            try:
                request.FILES  # noqa: B018 (it parses the body)
            except OSError as error:
                if refusal := self.process_exception(request, error):
                    return refusal
                raise
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_lack_of_room(error):
            return HttpResponse(render_to_string("507.html"), status=507)
        return None
