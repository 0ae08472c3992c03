"""API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User

from cbir_site.models import ApiToken


def issue_token(user: User, name: str = "") -> str:
    """A new token's text, which cannot be had again."""
    text = f"tessera_{secrets.token_urlsafe(32)}"
    token = ApiToken(user=user, name=name, digest=_digest(text))
    token.full_clean()
    token.save()
    return text


def user_for_token(text: str) -> User | None:
    return User.objects.filter(api_tokens__digest=_digest(text), is_active=True).first()


def _digest(text: str) -> str:
    """256 random bits cannot be guessed, so a fast hash without salt is enough."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
