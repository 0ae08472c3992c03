"""What a photo says about itself."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Metadata:
    """`taken` is the camera's clock, with no time zone. All text can be stored in a database."""

    taken: datetime | None = None
    camera: str = ""
    latitude: float | None = None
    longitude: float | None = None
    title: str = ""
    keywords: tuple[str, ...] = ()
