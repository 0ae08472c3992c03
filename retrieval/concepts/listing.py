"""A search's results with their paths, held by column: there can be a million."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.tally import Keys, Mask
from retrieval.concepts.query import Outcome
from retrieval.library.locations import locations

_BATCH = 1_000  # As Python objects, so many results stay in the processor's cache.
_PERCENTAGES = np.array([f"{percent:3} %  " for percent in range(101)], object)


@dataclass(frozen=True)
class Listing:
    """The fields of `Match`, and the paths."""

    ids: Keys
    probabilities: Floats
    coverages: Keys
    labelled: Mask
    paths: NDArray[np.object_]

    @classmethod
    def of(cls, outcome: Outcome, offset: int = 0, limit: int | None = None) -> "Listing":
        """All results or a page of them, less any photo that was deleted since the search."""
        ranking = outcome.results
        columns = ranking.columns(offset, len(ranking) if limit is None else limit)
        paths = locations(columns[0], outcome.query.filters.folder)
        return cls(*columns, paths)[paths.astype(bool)]

    def __getitem__(self, kept: slice | Mask) -> "Listing":
        return Listing(*(column[kept] for column in vars(self).values()))

    def records(self) -> list[dict[str, Any]]:
        """The public shape of results."""
        rows = zip(*(column.tolist() for column in vars(self).values()), strict=True)
        return [
            {"id": pk, "path": path, "probability": chance, "coverage": coverage, "labelled": sure}
            for pk, chance, coverage, sure, path in rows
        ]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """For a spreadsheet: path, probability, whether labelled, and each condition's coverage."""
        for batch in self._batches():
            columns = (
                batch.paths,
                batch.probabilities.round(4),
                batch.labelled,
                *batch.coverages.T,
            )
            yield from zip(*(column.tolist() for column in columns), strict=True)

    def lines(self) -> Iterator[str]:
        for batch in self._batches():
            yield from _PERCENTAGES[np.rint(100 * batch.probabilities).astype(int)] + batch.paths

    def json_arrays(self) -> Iterator[str]:
        """The `records` in ASCII, a batch at a time."""
        return (orjson.dumps(batch._escaped().records()).decode() for batch in self._batches())

    def _batches(self) -> Iterator["Listing"]:
        return (self[start : start + _BATCH] for start in range(0, len(self.ids), _BATCH))

    def _escaped(self) -> "Listing":
        """orjson is ten times as fast as json, but cannot escape a name that is not UTF-8."""
        if all(map(str.isascii, self.paths)):
            return self
        quoted = map(json.encoder.encode_basestring_ascii, self.paths)
        return replace(self, paths=np.fromiter(map(orjson.Fragment, quoted), object))
