"""Originals as one ZIP, streamed, so that its size costs no memory."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from retrieval.library import pictures
from retrieval.library.models import Photo

_CHUNK = 1 << 20
_NOT_ON_WINDOWS = re.compile(r'[\x00-\x1f\\<>:"|?*]')


class _Outbox(io.RawIOBase):
    """A stream that cannot seek, which `zipfile` then writes strictly in order."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, content: bytes) -> int:  # type: ignore[override]
        self._written += content
        return len(content)

    def take(self) -> bytes:
        content, self._written = bytes(self._written), bytearray()
        return content


def zipped(photos: Iterable[Photo]) -> Iterator[bytes]:
    outbox, taken, unread = _Outbox(), set[str](), []
    with zipfile.ZipFile(outbox, "w") as archive:
        for photo in photos:
            if (file := pictures.original(photo)) is None:
                unread.append(photo.name)
                continue
            name = _free_name(file.name, taken)
            entry = zipfile.ZipInfo.from_file(file.path, name, strict_timestamps=False)
            with Path(file.path).open("rb") as source, archive.open(entry, "w") as target:
                while chunk := source.read(_CHUNK):
                    target.write(chunk)
                    yield outbox.take()
        if unread:
            archive.writestr(_free_name("not available.txt", taken), "\n".join(unread))
    yield outbox.take()


def _free_name(wanted: str, taken: set[str]) -> str:
    """Names that differ only in case or Unicode form overwrite each other on most desktops."""
    path = PurePath(_NOT_ON_WINDOWS.sub("_", unicodedata.normalize("NFC", wanted)))
    name, number = path.name, 1
    while name.casefold() in taken:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    taken.add(name.casefold())
    return name
