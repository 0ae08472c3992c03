"""Signing in by a link that a command prints, or by password."""

from datetime import timedelta
from itertools import chain, count

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from cbir_site.models import ApiToken
from retrieval.access import Role, assign
from retrieval.library.address import site_url
from retrieval.library.errors import LibraryError
from retrieval.library.paths import legible

LINK_LIFETIME = timedelta(minutes=15)
_SALT = "sign-in link"


def owner() -> User:
    """The first owner, made on first use."""
    if user := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return user
    taken = set(User.objects.values_list("username", flat=True))  # None of them is promoted.
    names = chain(["owner"], (f"owner{number}" for number in count(2)))
    return ensure_user(next(name for name in names if name not in taken), Role.OWNER)


def user_named(name: str | None) -> User:
    """The user that a command names, or the owner if it names none."""
    if name is None:
        return owner()
    if user := User.objects.filter(username=legible(name), is_active=True).first():
        return user
    raise LibraryError(f"There is no user {name}; `add_user` makes one.")


def ensure_user(name: str, role: Role) -> User:
    user = User.objects.filter(username=name).first() or User.objects.create_user(name)
    user.is_active = True
    assign(user, role)
    return user


def shut_out(user: User) -> None:
    """The row stays, as the author of its labels. A changed password ends every session."""
    user.is_active = False
    user.set_unusable_password()
    user.save()
    ApiToken.objects.filter(user=user).delete()


def link_for(user: User) -> str:
    return site_url() + reverse("sign_in_link", args=[signing.dumps(user.pk, salt=_SALT)])


@login_not_required
@require_GET
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    try:
        pk = signing.loads(token, salt=_SALT, max_age=LINK_LIFETIME)
        login(request, User.objects.get(pk=pk, is_active=True))
    except (signing.BadSignature, User.DoesNotExist):
        return render(request, "site/link_expired.html", status=403)
    return redirect("/")
