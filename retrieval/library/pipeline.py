"""What the apps ask of indexing: features to extract from pixels, and tables to derive from them.

Each app calls `register` in `AppConfig.ready`; the library runs it all without knowing the apps.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from retrieval.library.columns import Columns, Store
from retrieval.library.id_lists import among
from retrieval.library.models import Feature

if TYPE_CHECKING:
    from PIL.Image import Image

FILL_BATCH = 512


@dataclass(frozen=True)
class Extractor:
    """Turns a decoded photo into bytes that the database keeps."""

    name: str
    version: str
    extract: Callable[["Image"], bytes]
    thumbnail_will_do: bool = False  # To renew a photo whose original is out of reach.

    @property
    def stored(self) -> QuerySet[Feature]:
        return Feature.objects.filter(name=self.name, version=self.version)

    @property
    def outdated(self) -> QuerySet[Feature]:
        return Feature.objects.filter(name=self.name).exclude(version=self.version)

    def load(self, photo_ids: Iterable[int]) -> dict[int, bytes]:
        """The stored bytes of those photos that have them, by ascending id."""
        rows = self.stored.filter(photo__in=photo_ids).values_list("photo", "data")
        return {photo: bytes(data) for photo, data in sorted(rows, key=lambda row: row[0])}


@dataclass(frozen=True)
class Table:
    """Index columns computed from one extractor's bytes: a row in each field per photo."""

    name: str
    version: str
    source: Extractor
    compute: Callable[[Sequence[bytes]], Mapping[str, NDArray[Any]]]

    @property
    def store(self) -> Store:
        return Store(index_folder() / self.name / f"{self.version}+{self.source.version}")

    @property
    def older_stores(self) -> list[Store]:
        current = self.store.folder
        return [Store(path) for path in sorted(current.parent.glob("[!.]*")) if path != current]

    def open(self) -> Columns:
        """The columns that serve searches: an older version's until this one is complete."""
        older = [columns for store in self.older_stores if (columns := store.open()).rows]
        # Of two, one was overtaken by this version before it was complete.
        return max(older, key=lambda columns: columns.rows) if older else self.store.open()

    def write(self, features: Mapping[int, bytes]) -> None:
        if ids := sorted(features):
            self.store.write(ids, self.compute([features[photo] for photo in ids]))

    def fill(self, photo_ids: Sequence[int]) -> None:
        """Compute these photos' rows from their stored features."""
        for start in range(0, len(photo_ids), FILL_BATCH):
            self.write(self.source.load(photo_ids[start : start + FILL_BATCH]))

    def lacking(self) -> list[int]:
        """The photos that have the features for a row, but no row."""
        present = self.store.open().present
        absent = Q(photo__in=among(np.flatnonzero(~present).tolist())) | Q(photo__gte=len(present))
        return sorted(self.source.stored.filter(absent).values_list("photo", flat=True))


@dataclass(frozen=True)
class Contribution:
    extractors: Sequence[Extractor] = ()
    tables: Callable[[], Iterable[Table]] = tuple
    set_up: Callable[[], None] = lambda: None  # Before every command, so it must be quick.
    caught_up: Callable[[], None] = lambda: None  # Once every table is complete.


contributions: dict[str, Contribution] = {}


def register(app: str, contribution: Contribution) -> None:
    contributions[app] = contribution


def extractors() -> list[Extractor]:
    return [extractor for part in contributions.values() for extractor in part.extractors]


def tables() -> list[Table]:
    return [table for part in contributions.values() for table in part.tables()]


def index_folder() -> Path:
    return settings.HOME / "index"
