"""What a detector says of one photo, concept and place, in two bytes.

A coverage code holds three things: how many patches were detected, how many more the detector
thinks it may have missed, and how many of the detected ones it thinks may be false. The calibrated
model needs nothing else, so a search is a table look-up per photo.

These codes are stored in the index: a change here needs a new version of its columns.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import PATCHES, Place

Codes = NDArray[np.uint16]

# Doubt, in patches, is kept on a logarithmic scale: near none, a little more matters most.
_LEVELS = 24
_LEAST_DOUBT = 0.02
_DOUBT_STEP = np.log1p(PATCHES / 2 / _LEAST_DOUBT) / (_LEVELS - 1)

_LOGIT_LIMIT = 12
_LOGIT_STEPS = 32


@dataclass(frozen=True)
class Evidence:
    """Coverage codes taken apart; every field is in patches."""

    detected: NDArray[np.intp]
    maybe_missed: NDArray[np.float64]
    maybe_false: NDArray[np.float64]

    @property
    def expected(self) -> NDArray[np.float64]:
        """The sum of the patch probabilities."""
        return np.maximum(self.detected + self.maybe_missed - self.maybe_false, 0)


def summarise(probabilities: NDArray[np.floating], place: Place) -> Codes:
    """Code (n, 100) patch probabilities as (n,). A patch is detected from one half upwards."""
    inside = probabilities[:, place.mask].astype(np.float32)
    detected = inside >= 0.5
    missed = _level(np.where(detected, 0, inside).sum(axis=1))
    false = _level(np.where(detected, 1 - inside, 0).sum(axis=1))
    return ((detected.sum(axis=1) * _LEVELS + missed) * _LEVELS + false).astype(np.uint16)


def expand(codes: NDArray[np.integer]) -> Evidence:
    return Evidence(
        detected=detected_count(codes),
        maybe_missed=_doubt(codes // _LEVELS % _LEVELS),
        maybe_false=_doubt(codes % _LEVELS),
    )


def detected_count(codes: NDArray[np.integer]) -> NDArray[np.intp]:
    return (codes // _LEVELS**2).astype(np.intp)


def sighted(codes: Codes) -> NDArray[np.bool_]:
    """Whether any patch was detected."""
    return codes >= _LEVELS**2


def summarise_presence(presence: NDArray[np.floating]) -> Codes:
    """Code (n,) probabilities that the concept is anywhere in the picture."""
    least = 1 / (1 + np.exp(_LOGIT_LIMIT))
    clipped = np.clip(presence.astype(np.float64), least, 1 - least)
    logit = np.log(clipped / (1 - clipped))
    return np.rint((logit + _LOGIT_LIMIT) * _LOGIT_STEPS).astype(np.uint16)


def presence_logit(codes: NDArray[np.integer]) -> NDArray[np.float64]:
    return codes / _LOGIT_STEPS - _LOGIT_LIMIT


def _level(doubt: NDArray[np.floating]) -> NDArray[np.intp]:
    return np.rint(np.log1p(doubt / _LEAST_DOUBT) / _DOUBT_STEP).astype(np.intp)


def _doubt(level: NDArray[np.integer]) -> NDArray[np.float64]:
    return _LEAST_DOUBT * np.expm1(level * _DOUBT_STEP)
