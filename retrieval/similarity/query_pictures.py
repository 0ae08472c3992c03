"""Pictures uploaded as queries. The latest are kept so that their searches can be reloaded."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from filelock import FileLock

from retrieval.library.paths import write_atomically

if TYPE_CHECKING:
    from PIL.Image import Image

KEPT = 500


def path_of(digest: str, *, large: bool) -> Path:
    """The large picture is for showing and cropping; the other has the very pixels to describe."""
    return settings.HOME / "queries" / f"{digest}.{'jpg' if large else 'png'}"


def keep(digest: str, described: "Image", large: "Image") -> None:
    png, jpeg = io.BytesIO(), io.BytesIO()
    described.save(png, "PNG", compress_level=0)
    large.save(jpeg, "JPEG", quality=90, comment=b"", xmp=b"")
    write_atomically(path_of(digest, large=False), png.getvalue())
    write_atomically(path := path_of(digest, large=True), jpeg.getvalue())
    with FileLock(path.with_name(".lock")):
        for old in sorted(path.parent.glob("*.jpg"), key=lambda each: -each.stat().st_mtime)[KEPT:]:
            old.unlink()
            old.with_suffix(".png").unlink(missing_ok=True)
