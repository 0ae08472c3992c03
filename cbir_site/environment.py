"""Reading the TESSERA_* variables, and refusing in one line those that make no sense."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def folder(variable: str) -> Path | None:
    return Path(value).expanduser().resolve() if (value := os.environ.get(variable)) else None


def positive(variable: str, default: float) -> float:
    with suppress(ValueError):
        if 0 < (value := float(os.environ.get(variable) or default)) < 10**7:
            return value
    raise ImproperlyConfigured(f"{variable} must be a number above 0.")


def url(variable: str, schemes: tuple[str, ...], example: str, *, bare: bool = False) -> str:
    """The address, or "" if none is set. A `bare` one is a host and port with nothing after."""
    if not (value := os.environ.get(variable, "").strip()):
        return ""
    with suppress(ValueError):
        parts = urlsplit(value)
        fits = not bare or (parts.hostname and parts.path in ("", "/") and not parts.query)
        if parts.scheme in schemes and parts.port != 0 and fits:
            return f"{parts.scheme}://{parts.netloc.lower()}" if bare else value
    raise ImproperlyConfigured(f"{variable} must look like {example}")


def open_home(home: Path) -> str:
    """Make the home if need be, close it to other users, and return its secret key."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = home.stat()
        if status.st_mode & stat.S_ISVTX:  # Such as /tmp, which must not be closed to others.
            raise OSError(f"{home} is shared by all users; name a folder inside it.")
        if status.st_mode & 0o077:
            with suppress(OSError):  # Some mounts have no modes. A system check reports those.
                home.chmod(0o700)
        return _secret_key(home)
    except OSError as error:
        raise ImproperlyConfigured(f"TESSERA_HOME cannot be used: {error}") from error


def _secret_key(home: Path) -> str:
    path = home / "secret_key"
    with FileLock(home / ".secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
