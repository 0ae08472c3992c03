"""A full disk, which the system and each database report in a way of their own."""

import errno
import sqlite3
import tempfile
from pathlib import Path

NO_ROOM = "The disk is full. Make room on it, and try again."

# SQLite gives the second, as "disk I/O error", when it cannot even open its log.
_SQLITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRESQL = "53100"
_LEAST_ROOM = 65_536


def demand_room(folder: Path) -> None:
    """Raise if next to nothing can be written there. A trial also meets a quota."""
    with tempfile.TemporaryFile(dir=folder) as trial:
        trial.write(bytes(_LEAST_ROOM))


def is_lack_of_room(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error.__cause__  # Django and SQLAlchemy wrap the driver's error.
    return (
        getattr(cause, "sqlite_errorcode", None) in _SQLITE
        or getattr(cause, "sqlstate", None) == _POSTGRESQL
    )
