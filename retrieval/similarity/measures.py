"""A measure turns the six descriptor distances of two photos into one number.

Section numbers are those of Batko, Kohoutková and Novák, "CoPhIR Image Collection under the
Microscope" (2009).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity.categories import CATEGORIES, TUNED_WEIGHTS


class PerDescriptor(NamedTuple):
    """One number for each descriptor, in the order of the last axis of every distance array."""

    scalable_color: float = 0.0
    color_structure: float = 0.0
    color_layout: float = 0.0
    edge_histogram: float = 0.0
    homogeneous_texture: float = 0.0
    learned: float = 0.0


DESCRIPTORS: tuple[str, ...] = PerDescriptor._fields
DESCRIPTOR_TITLES = {name: name.replace("_", " ").title() for name in DESCRIPTORS}
TEXTURE, LEARNED = DESCRIPTORS.index("homogeneous_texture"), DESCRIPTORS.index("learned")

MAX_WEIGHT = 1_000_000
COPHIR_WEIGHTS = PerDescriptor(2.5, 2.5, 1.5, 4.5, 0.5)
NATURAL_BASES = PerDescriptor(*[math.e] * len(DESCRIPTORS))

BASIC_DIVISORS = np.array([3000, 10200, 300, 68, 25, 2.0])
# Each descriptor's share of the mean distance in CoPhIR, before and after (section 2.3). The
# learned vector, which the paper does not have, keeps its divisor.
_BASIC_SHARES = np.array([0.204, 0.282, 0.215, 0.203, 0.097, 1])
_EQUAL_SHARES = np.array([0.201, 0.201, 0.200, 0.204, 0.194, 1])
EQUAL_DIVISORS = BASIC_DIVISORS * _BASIC_SHARES / _EQUAL_SHARES


class Normalisation(StrEnum):
    BASIC = "basic"
    EQUAL = "equal"


class Aggregation(StrEnum):
    SUM = "sum"
    LOGARITHMIC = "log"


@dataclass(frozen=True)
class Measure:
    weights: PerDescriptor
    aggregation: Aggregation = Aggregation.SUM
    normalisation: Normalisation = Normalisation.BASIC
    bases: PerDescriptor = NATURAL_BASES
    category_weights: Mapping[str, PerDescriptor] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for weights in (self.weights, *self.category_weights.values()):
            if not all(0 <= weight <= MAX_WEIGHT for weight in weights):
                raise ValueError(f"A weight must lie between 0 and {MAX_WEIGHT:,}.")
            if not any(weights):
                raise ValueError("At least one weight must be above zero.")
        if not set(self.category_weights) <= set(CATEGORIES):
            raise ValueError(f"The categories are {', '.join(CATEGORIES)}.")
        if not all(1 < base < math.inf for base in self.bases):
            raise ValueError("The base of a logarithm must be above 1.")

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": self.weights._asdict(),
            "aggregation": self.aggregation.value,
            "normalisation": self.normalisation.value,
            "bases": self.bases._asdict(),
            "category_weights": {c: each._asdict() for c, each in self.category_weights.items()},
        }

    @classmethod
    def from_json(cls, stated: Any) -> "Measure":
        """Only `weights` is required, and a weight left out is 0. Raises ValueError."""
        try:
            return cls(
                PerDescriptor(**stated["weights"]),
                Aggregation(stated.get("aggregation", Aggregation.SUM)),
                Normalisation(stated.get("normalisation", Normalisation.BASIC)),
                NATURAL_BASES._replace(**stated.get("bases", {})),
                {
                    c: PerDescriptor(**each)
                    for c, each in stated.get("category_weights", {}).items()
                },
            )
        except (AttributeError, KeyError, TypeError) as error:
            names = ", ".join(DESCRIPTORS)
            raise ValueError(f"A measure needs “weights”: a number for any of {names}.") from error

    @property
    def wording(self) -> str:
        """
        >>> Measure(PerDescriptor(2, learned=0.5), Aggregation.LOGARITHMIC).wording
        'Scalable Color 2, Learned 0.5; logarithms'
        """
        named = zip(DESCRIPTOR_TITLES.values(), self.weights, strict=True)
        weights = ", ".join(f"{title} {weight:g}" for title, weight in named if weight)
        equal = self.normalisation == Normalisation.EQUAL
        return weights + "; logarithms" * self.is_logarithmic + "; equal normalisation" * equal

    @property
    def uses_mpeg7(self) -> bool:
        return any(self.weights[:LEARNED])

    @property
    def uses_learned(self) -> bool:
        return self.weights.learned > 0

    @property
    def is_logarithmic(self) -> bool:
        return self.aggregation == Aggregation.LOGARITHMIC

    @property
    def divisors(self) -> NDArray[np.float64]:
        return EQUAL_DIVISORS if self.normalisation == Normalisation.EQUAL else BASIC_DIVISORS

    @property
    def factors(self) -> NDArray[np.float64]:
        """What multiplies each normalised distance x, or ln(1 + x) in the logarithmic form."""
        weights = np.array(self.weights, dtype=np.float64)
        return weights / np.log(self.bases) if self.is_logarithmic else weights

    def terms(self, distances: NDArray[np.float64]) -> NDArray[np.float64]:
        """What each raw distance (…, 6) adds (sections 3.1, 3.2). A missing one, NaN, adds 0."""
        normalised = np.where(np.isnan(distances), 0.0, distances) / self.divisors
        return self.factors * (np.log1p(normalised) if self.is_logarithmic else normalised)

    def combine(self, distances: NDArray[np.float64]) -> NDArray[np.float64]:
        """The overall distance (…) from the raw distances (…, 6)."""
        return self.terms(distances).sum(axis=-1)

    def for_category(self, category: str | None) -> "Measure":
        """This measure with its own weights for a query of that category, else the paper's.

        The paper's are changes to the CoPhIR weights; other weights change in proportion.

        >>> BUILT_IN["cophir"].for_category("buildings").weights.edge_histogram
        9.0
        """
        if category and category in self.category_weights:
            return replace(self, weights=self.category_weights[category])
        changes = {
            name: min(
                getattr(self.weights, name) / getattr(COPHIR_WEIGHTS, name) * tuned, MAX_WEIGHT
            )
            for name, tuned in TUNED_WEIGHTS.get(category or "", {}).items()
        }
        weights = self.weights._replace(**changes)
        return replace(self, weights=weights) if any(weights) else self


@dataclass(frozen=True)
class Adjustments:
    """A user's changes to a measure."""

    weights: Mapping[str, float] = field(default_factory=dict)
    bases: Mapping[str, float] = field(default_factory=dict)
    aggregation: Aggregation | None = None
    normalisation: Normalisation | None = None

    def apply(self, measure: Measure) -> Measure:
        return replace(
            measure,
            weights=measure.weights._replace(**self.weights),
            bases=measure.bases._replace(**self.bases),
            aggregation=self.aggregation or measure.aggregation,
            normalisation=self.normalisation or measure.normalisation,
        )


BUILT_IN = {
    "default": Measure(COPHIR_WEIGHTS._replace(learned=20)),
    "learned": Measure(PerDescriptor(learned=1)),
    "cophir": Measure(COPHIR_WEIGHTS),
    "cophir-log": Measure(COPHIR_WEIGHTS, Aggregation.LOGARITHMIC),
}
