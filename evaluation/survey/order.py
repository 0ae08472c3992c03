"""Which result list a participant rates next."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    """One query under one condition."""

    condition: int
    query: int


def next_cell(
    handed_out: Mapping[Cell, int],
    rated: Sequence[Cell],
    skipped: Sequence[Cell],
    wanted: int,
    rng: random.Random,
) -> Cell:
    """Random, but balanced. `handed_out` counts every cell's trials over all participants.

    A participant meets the conditions in shuffled rounds. If the last round cannot be whole, it
    goes to the conditions that the study has seen least. A query comes up again, under another
    condition, only when no other is left.
    """
    seen = {*rated, *skipped}
    unseen = [cell for cell in handed_out if cell not in seen]
    overall: Counter[int] = Counter()
    for cell, trials in handed_out.items():
        overall[cell.condition] += trials
    own = Counter(cell.condition for cell in rated)
    in_last_round = len(rated) >= wanted - wanted % len(overall)
    condition = min(
        sorted({cell.condition for cell in unseen}),
        key=lambda each: (own[each], overall[each] if in_last_round else 0, rng.random()),
    )
    met = Counter(cell.query for cell in seen)
    return min(
        (cell for cell in unseen if cell.condition == condition),
        key=lambda cell: (met[cell.query], handed_out[cell], rng.random()),
    )
