"""What a search reads: the columns of all photos, and the example that it compares them with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity import distances
from retrieval.similarity.measures import DESCRIPTORS, LEARNED, Measure
from retrieval.similarity.records import RECORD, Records
from retrieval.similarity.sketches import sketch
from retrieval.similarity.vectors import HEAD_WIDTH

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Fields(Protocol):
    def __getitem__(self, name: str, /) -> NDArray[Any]: ...


def mpeg7_fields(records: Records) -> Mapping[str, NDArray[Any]]:
    coarse, fine = sketch(records)
    return {"records": records[:, None].view(np.uint8), "coarse": coarse, "fine": fine}


def learned_fields(vectors: NDArray[np.int8]) -> Mapping[str, NDArray[Any]]:
    return {"head": vectors[:, :HEAD_WIDTH].copy(), "tail": vectors[:, HEAD_WIDTH:].copy()}


@dataclass(frozen=True, eq=False)
class Signatures:
    """The descriptors of n photos; of one, when it is the example. Either part may be unknown."""

    records: Records | None = None  # (n,)
    vectors: NDArray[np.int8] | None = None  # (n, 384)

    def __len__(self) -> int:
        return max(
            (len(part) for part in (self.records, self.vectors) if part is not None), default=0
        )

    @classmethod
    def joined(cls, parts: Sequence["Signatures"]) -> "Signatures":
        """The parts that all of them have."""
        records = [part.records for part in parts if part.records is not None]
        vectors = [part.vectors for part in parts if part.vectors is not None]
        return cls(
            np.concatenate(records) if len(records) == len(parts) else None,
            np.concatenate(vectors) if len(vectors) == len(parts) else None,
        )

    def take(self, rows: Sequence[int] | Rows) -> "Signatures":
        return Signatures(
            None if self.records is None else self.records[rows],
            None if self.vectors is None else self.vectors[rows],
        )

    def supports(self, measure: Measure) -> bool:
        lacks_mpeg7 = measure.uses_mpeg7 and self.records is None
        return not (lacks_mpeg7 or (measure.uses_learned and self.vectors is None))

    def needed_by(self, measure: Measure) -> "Signatures":
        return Signatures(
            self.records if measure.uses_mpeg7 else None,
            self.vectors if measure.uses_learned else None,
        )


@dataclass(frozen=True, eq=False)
class Index:
    """Two sets of fields by photo id, each with the mask of the rows that it has."""

    mpeg7: Fields
    has_mpeg7: Mask
    learned: Fields
    has_learned: Mask

    @classmethod
    def of(cls, photos: Signatures) -> "Index":
        """An index in memory, whose ids are the positions in `photos`."""
        records, vectors = photos.records, photos.vectors
        return cls(
            {} if records is None else mpeg7_fields(records),
            np.ones(0 if records is None else len(records), bool),
            {} if vectors is None else learned_fields(vectors),
            np.ones(0 if vectors is None else len(vectors), bool),
        )

    def searchable(self, measure: Measure, mask: Mask | None = None) -> Mask:
        """The rows within `mask` that have all that the measure needs. Masks may end early."""
        masks = [] if mask is None else [mask]
        masks += [self.has_mpeg7] * measure.uses_mpeg7 + [self.has_learned] * measure.uses_learned
        rows = min(map(len, masks))
        common = masks[0][:rows].copy()
        for other in masks[1:]:
            common &= other[:rows]
        return common

    def records(self, rows: Rows) -> Records:
        return self.mpeg7["records"].take(rows, axis=0).view(RECORD)[:, 0]

    def vectors(self, rows: Rows) -> NDArray[np.int8]:
        return np.hstack([self.learned[part].take(rows, axis=0) for part in ("head", "tail")])

    def signatures(self, rows: Rows) -> Signatures:
        """The parts that every one of these rows has."""
        return Signatures(
            self.records(rows) if len(rows) and selects(self.has_mpeg7, rows).all() else None,
            self.vectors(rows) if len(rows) and selects(self.has_learned, rows).all() else None,
        )

    def distances(self, example: Signatures, rows: Rows) -> NDArray[np.float64]:
        """The raw distances (n, 6) from the example. NaN where either side lacks the descriptor."""
        raw = np.full((len(rows), len(DESCRIPTORS)), np.nan)
        if example.records is not None and (known := selects(self.has_mpeg7, rows)).any():
            raw[known, :LEARNED] = distances.mpeg7(example.records, self.records(rows[known]))
        if example.vectors is not None and (known := selects(self.has_learned, rows)).any():
            raw[known, LEARNED] = distances.learned(example.vectors, self.vectors(rows[known]))
        return raw

    def between(self, first: Rows, second: Rows) -> NDArray[np.float64]:
        """The raw distances (n, 6) of n pairs of rows."""
        raw = np.full((len(first), len(DESCRIPTORS)), np.nan)
        if (known := selects(self.has_mpeg7, first) & selects(self.has_mpeg7, second)).any():
            a, b = self.records(first[known]), self.records(second[known])
            raw[known, :LEARNED] = distances.mpeg7(a, b)
        if (known := selects(self.has_learned, first) & selects(self.has_learned, second)).any():
            u, v = self.vectors(first[known]), self.vectors(second[known])
            raw[known, LEARNED] = distances.learned(u, v)
        return raw


def selects(mask: Mask, rows: Rows) -> Mask:
    """mask[rows], false past its end."""
    inside = rows < len(mask)
    inside[inside] = mask[rows[inside]]
    return inside
