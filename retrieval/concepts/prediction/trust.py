"""How much each label counts. One is a photo drawn at random from those that are searched.

Labels chosen in any other way repeat one error many times over, so there is a most that they can
be worth together. Every figure here was chosen on training sources that were left out in turn.
"""

import numpy as np

from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.fitting import logit
from retrieval.concepts.prediction.tally import Keys, Mask

# Fitted in full, a handful of labels make a shipped calibration worse. They count half when the
# concept was detected in this many of them.
_HALF_FITTED = 20
# People pick the photos on which a detector failed.
_MOST_HAND_PICKED = 0.5
# Labels outside the small folder that is searched.
_MOST_OUTSIDE = 10
# Imported labels among which the log odds of the concept differ by one from the other photos'.
_MOST_LOPSIDED = 10
_CHANCE_DEVIATIONS = 1.5
_SHARES = (0.002, 0.998)


def in_fit(worth: Floats, sighted: Mask, representative: bool) -> Floats:
    """For refitting a calibration that shipped."""
    sightings = worth @ sighted + 1
    tempered = worth * sightings / (sightings + _HALF_FITTED)
    most = 1 if representative else _MOST_HAND_PICKED / max(len(worth), 1)
    return np.minimum(tempered, most)


def oddness(portion: float) -> float:
    """How unlike its library such a portion may be, from 0 for all to 1 for a small folder."""
    return (1 - portion) ** 3


def within_filters(passing: Mask, portion: float) -> Floats:
    """For filters that let this `portion` of the library through, and only some of the labels."""
    return np.where(passing, 1, 1 / (1 + oddness(portion) * np.sum(~passing) / _MOST_OUTSIDE))


def of_import(sighted: Mask, imported: Keys, showing: int, unlabelled: Mask) -> float:
    """For the `imported` rows, by how often the concept was `sighted` in them and in the others.

    Masks often come only for the photos that show a concept, and would teach that all do. Where
    nearly all are `showing` it, even a small surplus of sightings gives that away. The answer is a
    power of two, so that one more photo in the library seldom calls for a new fit.
    """
    photos = np.array([len(imported), np.count_nonzero(unlabelled)])
    if not photos.all():
        return 1
    sightings = np.array([sighted[imported].sum(), np.count_nonzero(sighted & unlabelled)])
    pooled = (sightings.sum() + 0.5) / (photos.sum() + 1)
    ours, theirs = (sightings + pooled) / (photos + 1)
    chance = _CHANCE_DEVIATIONS * np.sqrt(pooled * (1 - pooled) * np.sum(1 / photos))
    chance += 0.5 / len(imported)  # Sightings come in whole numbers.
    surplus = ours - theirs - np.clip(ours - theirs, -chance, chance)
    shown = (showing + 0.5) / (len(imported) + 1)
    # By the detections, and by the labels: the concept's share here, and what it may be there.
    here, there = np.array([[theirs + surplus, shown], [theirs, shown - surplus]]).clip(*_SHARES)
    difference = np.abs(logit(here) - logit(there)).max()
    return float(0.5 ** np.rint(np.log2(1 + len(imported) * difference**2 / _MOST_LOPSIDED)))
