"""Who may open what. A view is the owner's alone unless `allow` opens it to other roles."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

View = TypeVar("View", bound=Callable[..., Any])


class Role(StrEnum):
    VIEWER = "viewer"  # Searches and downloads; changes nothing.
    LABELLER = "labeller"  # Labels, and nothing else.
    OWNER = "owner"


def role_of(user: User | AnonymousUser) -> Role | None:
    if not user.is_active:
        return None
    return Role.OWNER if user.is_superuser else Role.LABELLER if user.is_staff else Role.VIEWER


def assign(user: User, role: Role) -> None:
    user.is_superuser = role == Role.OWNER
    user.is_staff = role != Role.VIEWER
    user.save()


def allow(*others: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        view.roles = others  # type: ignore[attr-defined]
        return view

    return decorate


class RoleMiddleware(MiddlewareMixin):
    """Views marked `login_not_required` (the survey, the API) check access for themselves."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if not getattr(view, "login_required", True):
            return None
        role = role_of(request.user)
        if role == Role.OWNER or role in getattr(view, "roles", ()):
            return None
        if role == Role.LABELLER and request.path == "/":
            return redirect("admin:index")
        raise PermissionDenied


def roles(request: HttpRequest) -> dict[str, Any]:
    """For templates: `{% if role == "owner" %}`."""
    return {"role": role_of(request.user)} if hasattr(request, "user") else {}
