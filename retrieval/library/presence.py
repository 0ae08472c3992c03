"""Which workers are alive.

A worker holds a lock on a file of its own. The operating system releases it the moment the process
ends, however it ends, so the lease on a job never outlives its holder and needs no timeout.
"""

import fcntl
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

_GUEST = ".guest"


def _folder() -> Path:
    return settings.HOME / "workers"


def new_name() -> str:
    return f"{socket.gethostname()[:60]}-{secrets.token_hex(6)}"


def announce(name: str) -> int:
    """Count this process as the live worker `name`, until it ends or closes the descriptor."""
    _folder().mkdir(exist_ok=True)
    draft = _folder() / f".{name}"  # Locked before it can be seen, or it would pass for dead.
    descriptor = os.open(draft, os.O_RDWR | os.O_CREAT, 0o600)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    draft.rename(_folder() / name)
    return descriptor


@contextmanager
def as_guest() -> Iterator[str]:
    """A name under which a command may hold jobs, though it takes no messages."""
    descriptor = announce(name := new_name() + _GUEST)
    try:
        yield name
    finally:
        os.close(descriptor)


def live_workers() -> set[str]:
    return {name for name in live_holders() if not name.endswith(_GUEST)}


def live_holders() -> set[str]:
    return {path.name for path in _folder().glob("[!.]*") if _is_held(path)}


def _is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        path.unlink()
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
