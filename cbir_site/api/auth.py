"""Who may call what: a token stands for its user, with that user's role."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja.errors import HttpError
from ninja.security import HttpBearer

from cbir_site.tokens import user_for_token
from retrieval.access import Role, role_of


class Token(HttpBearer):
    """Lets in owners, and the other roles given."""

    def __init__(self, *others: Role) -> None:
        super().__init__()
        self.roles = {Role.OWNER, *others}

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if (user := user_for_token(token)) is None:
            return None
        if role_of(user) not in self.roles:
            raise HttpError(403, f"A {role_of(user)}’s token cannot do this.")
        request.user = user
        return user


OWNERS = Token()
VIEWERS = Token(Role.VIEWER)
LABELLERS = Token(Role.LABELLER)
EVERY_ROLE = Token(Role.VIEWER, Role.LABELLER)


def for_readers(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The schema and its page open to a token as well as to a browser that is signed in."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        known = request.user.is_authenticated or EVERY_ROLE(request)
        return view(request, **kwargs) if known else unauthorised()

    return guarded


def unauthorised() -> HttpResponse:
    detail = "Send `Authorization: Bearer TOKEN`. The `token` command prints one."
    return JsonResponse(
        {"detail": detail, "fields": {}}, status=401, headers={"WWW-Authenticate": "Bearer"}
    )
