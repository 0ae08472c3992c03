"""The API's routes put together, and its errors."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

from django import db
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import NON_FIELD_ERRORS, SuspiciousOperation, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.views.defaults import page_not_found
from ninja import NinjaAPI, errors
from ninja.openapi.schema import OpenAPISchema

from cbir_site.api import auth, concepts, folders, labels, photos, similarity, studies
from cbir_site.api.reference import Reference
from retrieval.concepts.labelling.saving import ConflictError
from retrieval.library.errors import LibraryError
from retrieval.library.room import NO_ROOM, is_lack_of_room


class _Api(NinjaAPI):
    def get_openapi_schema(self, **_: Any) -> OpenAPISchema:
        return self._schema

    @cached_property
    def _schema(self) -> OpenAPISchema:
        """Made once: it takes as long as twenty pages."""
        return super().get_openapi_schema()


api = _Api(
    title="Tessera",
    version="1",
    description="Search photos by content. The `token` command prints a token.",
    auth=auth.OWNERS,
    docs=Reference(),
    docs_decorator=auth.for_readers,
    urls_namespace="api",
)
for part in (concepts, similarity, photos, folders, labels, studies):
    api.add_router("", part.router, tags=[part.__name__.rpartition(".")[2]])


def _problem(
    status: int, detail: str, fields: Mapping[str, list[str]] | None = None
) -> HttpResponse:
    return JsonResponse({"detail": detail, "fields": fields or {}}, status=status)


def _invalid(fields: Mapping[str, list[str]]) -> HttpResponse:
    name, messages = next(iter(fields.items()))
    return _problem(422, ("" if name == NON_FIELD_ERRORS else f"{name}: ") + messages[0], fields)


def _answer(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case ValidationError() if hasattr(error, "error_dict"):
            return _invalid(error.message_dict)
        case ValidationError():
            return _invalid({NON_FIELD_ERRORS: error.messages})
        case errors.ValidationError():
            fields = defaultdict(list)
            for each in error.errors:
                fields[str(each["loc"][-1])].append(each["msg"])
            return _invalid(fields)
        case errors.AuthenticationError():
            return auth.unauthorised()
        case errors.HttpError():
            return _problem(error.status_code, str(error))
        case Http404():
            return _problem(404, str(error))
        case ConflictError():
            remedy = f"The label is at version {error.current.version}. Send that to replace it."
            return _problem(409, str(error), {"version": [remedy]})
        case LibraryError():
            return _problem(422, str(error))
    return _problem(400, str(error))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The site's 404, which under /api/ is an error like the API's others."""
    if request.path.startswith("/api/"):
        return _problem(404, "There is no such route. /api/v1/docs lists them.")
    return page_not_found(request, exception)


def _answer_if_full(request: HttpRequest, error: Any) -> HttpResponse:
    if is_lack_of_room(error):
        return _problem(507, NO_ROOM)
    raise error


api.add_exception_handler(OSError, _answer_if_full)
api.add_exception_handler(db.Error, _answer_if_full)
for kind in (
    ValidationError,
    errors.ValidationError,
    errors.HttpError,
    Http404,
    LibraryError,
    MultiPartParserError,
    SuspiciousOperation,
):
    api.add_exception_handler(kind, _answer)

urls = api.urls
for pattern in urls[0]:
    login_not_required(cast(Any, pattern).callback)  # Each asks for a token instead.
