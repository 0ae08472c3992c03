"""Exact and near copies in the library. Nothing here changes a file."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import Count

from retrieval.library import pictures
from retrieval.library.filters import scope
from retrieval.library.id_lists import among
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Job, Photo
from retrieval.similarity import near_copies, reports
from retrieval.similarity.index import selects
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.tables import open_index

if TYPE_CHECKING:
    from PIL.Image import Image

_SORTING = 0.1  # About its share of the time. The rest goes to aligning.


@dataclass(frozen=True)
class Copy:
    photo: Photo
    file: File
    largest: bool  # In its group: by pixels, and then by bytes.
    same_picture: bool  # As the largest.

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.file.path,
            "width": self.photo.width,
            "height": self.photo.height,
            "bytes": self.file.size,
            "largest": self.largest,
            "same_picture": self.same_picture,
        }


@task(Job.Priority.INTERACTIVE)
def find_duplicates(run: Run, revision: str) -> list[list[int]]:
    """Groups of photo ids. A group of one is a picture that several files hold."""
    from retrieval.similarity.alignment import are_copies

    index, listed = open_index(), scope().mask
    photos = np.flatnonzero(index.searchable(BUILT_IN["default"], listed))
    pairs = near_copies.candidate_pairs(index, photos, lambda done: run.report(_SORTING * done))
    digests, reduced, asked = _digests(np.unique(pairs).tolist()), lru_cache(1024)(_reduced), 0

    def confirm(first: int, second: int) -> bool:
        nonlocal asked
        if (asked := asked + 1) % 1000 == 0:
            run.report(_SORTING + (1 - _SORTING) * asked / len(pairs))
        one, other = (reduced(digests.get(photo, "")) for photo in (first, second))
        return one is not None and other is not None and are_copies(one, other)

    groups = near_copies.grouped(pairs, confirm)
    files = (
        File.objects.filter(status=File.Status.READY).values("photo").annotate(count=Count("pk"))
    )
    repeated = np.fromiter(files.filter(count__gt=1).values_list("photo", flat=True), np.intp)
    alone = set(repeated[selects(listed, repeated)].tolist()).difference(*groups)
    reports.drop_older(find_duplicates)
    return sorted(groups, key=lambda group: (-len(group), group)) + [[pk] for pk in sorted(alone)]


def _digests(ids: list[int]) -> dict[int, str]:
    return dict(Photo.objects.filter(pk__in=among(ids)).values_list("pk", "digest"))


def _reduced(digest: str) -> "Image | None":
    """From the stored thumbnail alone. Indexing, not this job, replaces a lost one."""
    from PIL import Image

    from retrieval.similarity.alignment import reduced

    content = pictures.read_if_whole(pictures.thumbnail_path(digest))
    return reduced(Image.open(io.BytesIO(content))) if content else None


def copies_in(groups: Sequence[Sequence[int]]) -> list[list[Copy]]:
    """The files of each group, largest first. A group that has shrunk to one file is dropped."""
    group_of = {pk: number for number, group in enumerate(groups) for pk in group}
    members: list[list[tuple[Photo, File]]] = [[] for _ in groups]
    for file in File.objects.select_related("photo").filter(photo__in=among(group_of)):
        # Asked for the status too, SQLite would go through every ready file.
        if file.photo and file.status == File.Status.READY:
            members[group_of[file.photo.pk]].append((file.photo, file))
    for group in members:
        group.sort(key=lambda each: (-each[0].width * each[0].height, -each[1].size, each[1].pk))
    return [
        [
            Copy(photo, file, place == 0, photo == group[0][0])
            for place, (photo, file) in enumerate(group)
        ]
        for group in members
        if len(group) > 1
    ]
