"""The embedded broker: kombu's SQLite transport, made quick, small and safe to wipe."""

from pathlib import Path
from queue import Empty
from typing import Any

from django.conf import settings
from filelock import FileLock
from kombu.transport import sqlalchemy as sqlite_transport
from sqlalchemy import URL, Engine, create_engine
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.pool import NullPool

from retrieval.library.room import is_lack_of_room


def _path() -> Path:
    return settings.HOME / "broker.sqlite3"


class Channel(sqlite_transport.Channel):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._engines: dict[str, Any] = {}  # Not shared, so that a new channel mends a wiped file.
        super().__init__(*args, **kwargs)

    def _engine_from_config(self) -> Engine:
        # A pooled connection would go on reading a file that has been deleted.
        url = URL.create("sqlite", database=str(_path()))
        return create_engine(url, poolclass=NullPool)

    def _open(self) -> Any:
        with FileLock(settings.HOME / ".broker.lock"):  # It creates the tables if they are absent.
            try:
                return super()._open()
            except DatabaseError as error:
                if isinstance(error, OperationalError):  # Locked or full, not damaged.
                    raise
                _path().unlink()  # It holds only wake-up calls.
                return super()._open()

    def _new_queue(self, queue: str, **kwargs: Any) -> None:
        with FileLock(settings.HOME / ".queue.lock"):  # kombu guards it against threads only.
            super()._new_queue(queue, **kwargs)

    def _get(self, queue: str) -> Any:
        try:
            return super()._get(queue)
        except OperationalError as error:
            if not is_lack_of_room(error):
                raise
            self.session.rollback()
            raise Empty from error  # Celery would connect again at once, and log it every time.

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        self._query_all(queue).filter_by(visible=False).delete()  # Consumed, and otherwise kept.
        super()._put(queue, payload, **kwargs)


class Transport(sqlite_transport.Transport):
    Channel = Channel
    polling_interval = 0.1
