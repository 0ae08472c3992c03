"""The links by which people without an account reach one study."""

from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.utils import timezone

from evaluation.models import Invitation, Study
from retrieval.library.address import site_url


def invite(study: Study, kind: str, days: int | None) -> Invitation:
    expires_at = timezone.now() + timedelta(days=days) if days else None
    return study.invitations.create(kind=kind, expires_at=expires_at)


def link_of(invitation: Invitation) -> str:
    return site_url() + invitation.get_absolute_url()


def links_are_local() -> bool:
    """Whether invitations would work on this computer only."""
    host = urlsplit(site_url()).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
