"""Waitress keeps a large request in the temporary folder, and hangs up if that is full."""

import logging
from contextlib import suppress

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

log = logging.getLogger(__name__)

_NO_ROOM = "The disk of the server's temporary folder (TMPDIR) is full. Make room, and try again."


class _NoRoom(Error):
    code = 507
    reason = "Insufficient Storage"


class _Spool(OverflowableBuffer):
    """Drops what it cannot keep, as a browser reads no answer before it has sent everything."""

    failed = False

    def append(self, s: bytes) -> None:
        try:
            if not self.failed:
                super().append(s)
        except OSError as error:
            log.warning("%s %s", _NO_ROOM, error)
            self.failed = True
            self.close()

    def __len__(self) -> int:
        return 0 if self.failed else super().__len__()

    def close(self) -> None:
        with suppress(OSError):  # Closing tries once more to write.
            super().close()


class _Parser(HTTPRequestParser):
    spool: _Spool | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = self.spool = _Spool(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self.spool is not None and self.spool.failed:
            self.error = _NoRoom(_NO_ROOM)
        return consumed


class Channel(HTTPChannel):
    """Answers with 507 instead."""

    parser_class = _Parser
