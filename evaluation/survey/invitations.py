"""The links by which people without an account reach one study.

A token is its invitation's salt, signed with the home's secret key, and only its hash is stored.
So the owner can copy a link again, while neither the database nor a backup gives one away.
"""

import hashlib
from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.models import Invitation, Study
from retrieval.library.address import site_url


def invite(study: Study, kind: str, days: int | None, note: str = "") -> Invitation:
    expires_at = timezone.now() + timedelta(days=days) if days else None
    invitation = Invitation(study=study, kind=kind, expires_at=expires_at, note=note)
    invitation.digest = digest(_token_of(invitation))
    invitation.save()
    return invitation


def opened_by(token: str) -> Invitation | None:
    return Invitation.objects.select_related("study").filter(digest=digest(token)).first()


def link_of(invitation: Invitation) -> str | None:
    """None unless this home's secret key made it. The link works all the same."""
    token = _token_of(invitation)
    if digest(token) != invitation.digest:
        return None
    return site_url() + reverse("evaluation:invited", args=[token])


def digest(secret: str) -> str:
    """128 random bits cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _token_of(invitation: Invitation) -> str:
    return salted_hmac("invitation", invitation.salt, algorithm="sha256").hexdigest()[:32]


def links_are_local() -> bool:
    """Whether invitations would work on this computer only."""
    host = urlsplit(site_url()).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
