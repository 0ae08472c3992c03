"""Signing in by password, with a limit on guessing. Sign-in links work whatever is guessed."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cbir_site.models import PasswordAttempt

WINDOW = timedelta(minutes=15)
ATTEMPTS_PER_NAME = 5
ATTEMPTS_PER_ADDRESS = 50


class LimitedBackend(ModelBackend):
    """In the backend, so that the limit holds for every form that takes a password."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> Any:
        attempts = PasswordAttempt.objects
        attempts.filter(made_at__lt=timezone.now() - WINDOW).delete()
        address = request.META.get("REMOTE_ADDR", "") if request else ""
        # Noted before it is checked, or a burst of guesses would all find the count at zero.
        attempt = attempts.create(username=(username or "")[:150], address=address[:64])
        on_name = attempts.filter(username=attempt.username)
        from_address = attempts.filter(address=attempt.address)
        if on_name.count() > ATTEMPTS_PER_NAME or from_address.count() > ATTEMPTS_PER_ADDRESS:
            attempt.delete()
            raise ValidationError(
                f"Too many wrong passwords. Wait {WINDOW.seconds // 60} minutes, "
                "or ask the library’s owner for a sign-in link.",
                code="limited",
            )
        if user := super().authenticate(request, username, password, **kwargs):
            on_name.delete()
        return user


class SignInView(LoginView):
    template_name = "site/sign_in.html"

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "limited"):
            response.status_code = 429
        return response
