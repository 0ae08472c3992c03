"""The summary of a satisfaction survey (Batko et al., section 3)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

BEST, WORST = 1, 6
GRADES = range(BEST, WORST + 1)


@dataclass(frozen=True)
class Satisfaction:
    mean: float
    answers: int
    participants: int
    distribution: list[int]  # Answers per grade, from the best.
    interval: tuple[float, float] | None  # 95 %. One participant gives none.


def satisfaction(grades_per_participant: Collection[Sequence[int]]) -> Satisfaction | None:
    if not grades_per_participant:
        return None
    grades = np.concatenate(list(grades_per_participant))
    return Satisfaction(
        mean=float(grades.mean()),
        answers=len(grades),
        participants=len(grades_per_participant),
        distribution=[int((grades == grade).sum()) for grade in GRADES],
        interval=_interval(grades_per_participant) if len(grades_per_participant) > 1 else None,
    )


def _interval(grades_per_participant: Collection[Sequence[int]]) -> tuple[float, float]:
    """Student's t on a jackknife that leaves out one participant at a time.

    One person's answers resemble each other, so people are the sample, not answers. A few people
    can agree by luck, so the error is never taken below that of independent answers.
    """
    from scipy.special import stdtrit

    grades = np.concatenate(list(grades_per_participant))
    without_one = np.array(
        [(grades.sum() - sum(own)) / (len(grades) - len(own)) for own in grades_per_participant]
    )
    freedom = len(without_one) - 1
    variance = max(freedom * without_one.var(), grades.var(ddof=1) / len(grades))
    margin = stdtrit(freedom, 0.975) * np.sqrt(variance)
    low, high = np.clip([grades.mean() - margin, grades.mean() + margin], BEST, WORST)
    return float(low), float(high)
