"""The summary of a satisfaction survey (Batko et al., section 3)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BEST, WORST = 1, 6
GRADES = range(BEST, WORST + 1)


@dataclass(frozen=True)
class Satisfaction:
    mean: float
    answers: int
    participants: int
    distribution: list[int]  # Answers per grade, from the best.
    interval: tuple[float, float] | None  # 95 %. One participant gives none.


def satisfaction(by_participant: Collection[Sequence[int]]) -> Satisfaction | None:
    if not by_participant:
        return None
    grades = np.concatenate(list(by_participant))
    return Satisfaction(
        mean=float(grades.mean()),
        answers=len(grades),
        participants=len(by_participant),
        distribution=[int((grades == grade).sum()) for grade in GRADES],
        interval=_interval(grades, by_participant) if len(by_participant) > 1 else None,
    )


def _interval(
    grades: NDArray[np.integer], by_participant: Collection[Sequence[int]]
) -> tuple[float, float]:
    """Student's t on a jackknife that leaves out one participant at a time.

    One person's answers resemble each other, so people are the sample, not answers. A few people
    can agree by luck, so the error is never taken below that of independent answers.
    """
    from scipy.special import stdtrit

    totals, counts = np.array([(sum(own), len(own)) for own in by_participant]).T
    without_one = (grades.sum() - totals) / (len(grades) - counts)
    freedom = len(without_one) - 1
    variance = max(freedom * without_one.var(), grades.var(ddof=1) / len(grades))
    margin = stdtrit(freedom, 0.975) * np.sqrt(variance)
    low, high = np.clip([grades.mean() - margin, grades.mean() + margin], BEST, WORST)
    return float(low), float(high)
