"""Finding the photo that a mask belongs to, by name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath


@dataclass(frozen=True, order=True)
class Likeness:
    """How well two names agree. Earlier fields weigh more."""

    folders: int  # How many of the innermost folders have the same names.
    same_depth: bool
    with_extension: bool  # As in "a.jpg.png".
    exact: bool  # Letter case and Unicode form too.


class NameMatcher:
    """Paths are relative: the photos' to their folder, the masks' to theirs.

    >>> photos = [PurePath("2019/A.JPG"), PurePath("2020/a.jpg")]
    >>> [str(photo) for photo in NameMatcher(photos).best(PurePath("2019/a.png"))]
    ['2019/A.JPG']
    """

    def __init__(self, photos: Iterable[PurePath]) -> None:
        self._named: defaultdict[str, list[PurePath]] = defaultdict(list)
        for photo in photos:
            for name in (photo.stem, photo.name):
                self._named[folded(name)].append(photo)
                self._named[folded(str(photo.with_name(name))) + "/"].append(photo)

    def best(self, mask: PurePath) -> dict[PurePath, Likeness]:
        """The photos that fit best: none, one, or several that the name cannot tell apart."""
        # The whole path first, or a thousand folders of "0001.jpg" would all be compared.
        mirrored = self._named.get(folded(str(mask.with_suffix(""))) + "/")
        named = mirrored or self._named.get(folded(mask.stem), [])
        likeness = {photo: _likeness(mask, photo) for photo in named}
        best = max(likeness.values(), default=None)
        return {photo: each for photo, each in likeness.items() if each == best}


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def _likeness(mask: PurePath, photo: PurePath) -> Likeness:
    folders = zip(reversed(mask.parent.parts), reversed(photo.parent.parts), strict=False)
    return Likeness(
        folders=len(list(takewhile(lambda pair: folded(pair[0]) == folded(pair[1]), folders))),
        same_depth=len(mask.parts) == len(photo.parts),
        with_extension=folded(mask.stem) == folded(photo.name),
        exact=mask.stem in (photo.stem, photo.name),
    )
