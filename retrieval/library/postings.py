"""An inverted index of some rows: their terms in sorted order, each with the rows that have it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

ROWS = 2**15


@dataclass(frozen=True)
class Postings:
    """
    >>> postings = Postings.of({0: [b"sea"], 1: [b"sky"], 5: [b"seal", b"sea"]})
    >>> np.flatnonzero(postings.beginning_with(b"sea")).tolist()
    [0, 5]
    """

    text: NDArray[np.uint8]  # The terms, end to end.
    text_starts: NDArray[np.uint32]
    rows: NDArray[np.uint16]  # Those of each term in turn.
    row_starts: NDArray[np.uint32]

    @classmethod
    def of(cls, terms_by_row: Mapping[int, Iterable[bytes]]) -> "Postings":
        rows_by_term = defaultdict(list)
        for row, terms in terms_by_row.items():
            for term in terms:
                rows_by_term[term].append(row)
        vocabulary = sorted(rows_by_term)
        rows = [rows_by_term[term] for term in vocabulary]
        return cls(
            np.frombuffer(b"".join(vocabulary), np.uint8),
            np.cumsum([0, *map(len, vocabulary)], dtype=np.uint32),
            np.fromiter(chain.from_iterable(rows), np.uint16),
            np.cumsum([0, *map(len, rows)], dtype=np.uint32),
        )

    def beginning_with(self, prefix: bytes) -> NDArray[np.bool_]:
        """Which rows have such a term."""
        found = np.zeros(ROWS, bool)
        found[self._rows_of(prefix)] = True
        return found

    def counts(self, prefix: bytes) -> NDArray[np.intp]:
        """By row, how many of its terms begin so."""
        return np.bincount(self._rows_of(prefix), minlength=ROWS)

    def _rows_of(self, prefix: bytes) -> NDArray[np.uint16]:
        """Terms that begin alike are neighbours, and so are their rows."""
        text, starts = self.text.data, self.text_starts.data

        def beginning(term: int) -> bytes:
            return bytes(text[starts[term] : starts[term + 1]])[: len(prefix)]

        terms = range(len(starts) - 1)
        first = bisect_left(terms, prefix, key=beginning)
        last = bisect_right(terms, prefix, first, key=beginning)
        return self.rows[self.row_starts[first] : self.row_starts[last]]
