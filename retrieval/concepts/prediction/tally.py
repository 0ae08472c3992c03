"""A library sorted into groups of photos that a query cannot tell apart.

Only `keys` is as long as the library. Everything else is a table over keys, so that a million
photos cost little more than one `bincount`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.conditions import Condition
from retrieval.concepts.grid import Interval
from retrieval.concepts.prediction.binomial import mapped_query
from retrieval.concepts.prediction.calibration import Calibration
from retrieval.concepts.prediction.candidates import Floats, SystemQueries, share, system_query_of
from retrieval.concepts.prediction.truth import Truth

Keys = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Values below this are evidence codes, and those above are for labelled photos.
_NOT_SEARCHED = 0xFFFF
_LEVELS = 4096
_SHARED_ERRORS = 0.5
_LEAST = 1e-8  # Certainty is for labels.


@dataclass(frozen=True)
class Labelled:
    """Rows of the library that have a label, and what it says."""

    rows: Keys
    truth: Truth


@dataclass(frozen=True)
class Subject:
    """One condition with all that is known about it: a code for each row, and any labels."""

    condition: Condition
    calibration: Calibration
    codes: evidence.Codes
    labelled: Labelled | None = None

    @property
    def mapped_query(self) -> Interval:
        user_query, size = self.condition.user_query, self.condition.size
        if self.condition.presence:
            return user_query
        return mapped_query(user_query, self.calibration.rates, size)

    def counts(self, codes: NDArray[np.integer]) -> Keys:
        if self.condition.presence:
            return (evidence.presence_logit(codes) >= 0).astype(np.intp)
        return evidence.detected_count(codes)

    def chance(self, codes: Keys, photos: Keys, truth: Truth) -> Floats:
        """That groups of photos meet the condition, given their codes and unsettled labels."""
        calibration, place = self.calibration, self.condition.place
        posterior = calibration.presence if self.condition.presence else calibration.coverage
        # A settled photo's code is of no interest, and has been dropped.
        offsets = posterior.offsets(codes, np.where(truth.settled, 0.0, photos), place)
        chance = posterior.chance(codes, offsets, place, truth.narrowed(self.condition.user_query))
        if (cut := ~truth.settled & ((truth.low > 0) | (truth.up < self.condition.size))).any():
            possible = posterior.chance(codes[cut], offsets[..., cut], place, truth[cut])
            chance[cut] = share(chance[cut], possible)
        return np.clip(chance, _LEAST, 1 - _LEAST)


@dataclass(frozen=True)
class ConditionTally:
    """Per key: how many photos, their chance of meeting the condition, and their count.

    The count is the detected one, put right by any label. `decided` keys owe their chance, 0 or
    1, to a label.
    """

    keys: Keys
    photos: Keys
    probability: Floats
    count: Keys
    decided: Mask

    @classmethod
    def of(cls, subject: Subject, searched: Mask) -> "ConditionTally":
        size, wanted = subject.condition.size, subject.condition.user_query
        values = (subject.codes | (~searched * np.uint16(_NOT_SEARCHED))).astype(np.intp)
        kinds = _set_apart_labelled(values, subject, searched)
        keys, photos, values = _grouped(values, _NOT_SEARCHED)
        labelled = values > _NOT_SEARCHED
        codes = np.where(values < _NOT_SEARCHED, values, 0)
        low, up = np.zeros_like(codes), np.full_like(codes, size)
        codes[labelled], low[labelled], up[labelled] = kinds
        truth = Truth(low, up)
        met = truth.within(wanted)
        certain = met | truth.outside(wanted)
        probability = np.where(certain, met, subject.chance(codes, photos, truth))
        count = np.clip(subject.counts(codes), low, up)
        return cls(keys, photos, probability, count, certain & labelled)

    def selects(self, system_query: Interval) -> Mask:
        """For a system query that stands for the user's: a label outranks a detection."""
        return np.where(self.decided, self.probability == 1, system_query.holds(self.count))

    def histogram(self, size: int) -> Keys:
        return np.bincount(self.count, self.photos, size + 1).astype(np.intp)


def _grouped(values: Keys, not_searched: int) -> tuple[Keys, Keys, Keys]:
    """Number the values that occur: each row's key, and each key's searched photos and value."""
    photos = np.bincount(values)
    occurring = np.flatnonzero(photos > 0)
    key_of = np.empty(len(photos), np.intp)
    key_of[occurring] = np.arange(len(occurring))
    return key_of.take(values), photos[occurring] * (occurring != not_searched), occurring


def _set_apart_labelled(values: Keys, subject: Subject, searched: Mask) -> Keys:
    """Give labelled rows values of their own; return (3, kinds): each one's code, low and up."""
    if subject.labelled is None:
        return np.empty((3, 0), np.intp)
    among = searched[subject.labelled.rows]
    rows, truth = subject.labelled.rows[among], subject.labelled.truth[among]
    shape = (_NOT_SEARCHED, subject.condition.size + 1, subject.condition.size + 1)
    kind = np.ravel_multi_index((values[rows] * ~truth.settled, truth.low, truth.up), shape)
    kinds, position = np.unique(kind, return_inverse=True)
    values[rows] = _NOT_SEARCHED + 1 + position
    return np.array(np.unravel_index(kinds, shape))


@dataclass(frozen=True)
class Tally:
    """The same for a whole query. `selections` holds the keys that some system queries select."""

    keys: Keys
    photos: Keys
    probability: Floats
    selections: Mapping[SystemQueries, Mask]
    parts: Sequence[ConditionTally]

    @classmethod
    def of(
        cls, subjects: Sequence[Subject], searched: Mask, rules: Sequence[SystemQueries]
    ) -> "Tally":
        parts = [ConditionTally.of(subject, searched) for subject in subjects]
        if len(parts) == 1:
            (part,) = parts
            selections = {rule: part.selects(system_query_of(rule)) for rule in rules}
            return cls(part.keys, part.photos, part.probability, selections, parts)

        # A value is the level of the joint probability, then a bit for each rule that selects it.
        bits = 1 << np.arange(len(rules), dtype=np.uint8)
        selected = np.full(len(searched), bits.sum(), np.uint8)
        for position, part in enumerate(parts):
            chosen = np.array([part.selects(rule.intervals[position]) for rule in rules])
            selected &= (bits @ chosen).take(part.keys)
        # Levels are even in the square root, which keeps small probabilities apart.
        root = np.sqrt(_joint_probability(subjects, parts))
        level = (root * (_LEVELS - 1) + 0.5).astype(np.uint16)
        values = (((level + 1) << len(rules)) | selected) * searched
        keys, photos, values = _grouped(values.astype(np.intp), not_searched=0)
        probability = (np.maximum((values >> len(rules)) - 1, 0) / (_LEVELS - 1)) ** 2
        selections = {rule: values & bit > 0 for rule, bit in zip(rules, bits, strict=True)}
        return cls(keys, photos, probability, selections, parts)

    def selects(self, rule: SystemQueries) -> Mask:
        """An interval picked from the plot means what it says; labels only correct the counts."""
        if rule in self.selections:
            return self.selections[rule]
        return system_query_of(rule).holds(self.parts[0].count)


def _joint_probability(
    subjects: Sequence[Subject], parts: Sequence[ConditionTally]
) -> NDArray[np.float32]:
    """Per row. That water goes with sky is in each photo's evidence already, so concepts multiply.

    Conditions on one concept share its errors. They lie between their product, right if they
    were independent, and their least, right if one implied the others.
    """
    chances = defaultdict(list)
    for subject, part in zip(subjects, parts, strict=True):
        chances[subject.condition.concept].append(
            part.probability.astype(np.float32).take(part.keys)
        )
    return reduce(np.multiply, map(_of_one_concept, chances.values()))


def _of_one_concept(chances: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    if len(chances) == 1:
        return chances[0]
    independent, implied = reduce(np.multiply, chances), reduce(np.minimum, chances)
    return independent + _SHARED_ERRORS * (implied - independent)
