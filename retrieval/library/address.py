"""The address that links in messages and invitations begin with."""

from django.conf import settings

DEFAULT = "http://127.0.0.1:8000"


def remember(url: str) -> None:
    """Note where the server listens, for commands that print links."""
    (settings.HOME / "address").write_text(url)


def site_url() -> str:
    noted = settings.HOME / "address"
    return settings.PUBLIC_URL or (noted.read_text() if noted.exists() else DEFAULT)
