"""The category of a query photo: the one that a person gave it, or else a suggestion."""

import numpy as np

from retrieval.library.filters import scope
from retrieval.library.models import Photo
from retrieval.similarity import examples
from retrieval.similarity.examples import Example
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.models import PhotoCategory
from retrieval.similarity.search import nearest
from retrieval.similarity.votes import Suggestion, elect

_NEIGHBOURS = 5
_UNRELATED = {"default": 14.0, "cophir": 2.0}  # A little under the mean distance of real photos.


def suggest(example: Example) -> Suggestion | None:
    categories = dict(PhotoCategory.objects.values_list("photo", "category"))
    own = categories.pop(example.photo.pk, None) if example.photo else None
    if own and not example.crop:
        return Suggestion(own, "it was given this category")
    name, index = example.richest_measure, example.open_index()
    eligible = index.searchable(BUILT_IN[name], scope().mask)
    ids = np.fromiter(categories, np.intp)
    categorised = np.zeros_like(eligible)
    categorised[ids[ids < len(eligible)]] = True
    near = nearest(index, example.signatures, BUILT_IN[name], eligible & categorised, _NEIGHBOURS)
    votes = zip(
        map(categories.__getitem__, near.ids), near.distances / _UNRELATED[name], strict=True
    )
    return elect(example.coverage, votes)


def suggest_for_photo(photo: Photo) -> Suggestion | None:
    """Raises LibraryError if the photo is neither indexed nor readable."""
    return suggest(examples.of_photo(photo))
