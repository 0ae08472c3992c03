import random
from collections import Counter

from evaluation.survey.order import Cell, next_cell


def survey(participants, wanted, conditions, queries):
    rng, sessions = random.Random(0), []
    counts = {Cell(c, q): 0 for c in range(conditions) for q in range(queries)}
    for _ in range(participants):
        sessions.append(rated := [])
        for _ in range(min(wanted, len(counts))):
            rated.append(cell := next_cell(counts, rated, [], wanted, rng))
            counts[cell] += 1
    return sessions, counts


def test_conditions_are_balanced_for_each_person_and_overall():
    sessions, counts = survey(20, wanted=15, conditions=2, queries=50)
    for rated in sessions:
        assert sorted(Counter(cell.condition for cell in rated).values()) == [7, 8]
        assert len({cell.query for cell in rated}) == 15
    assert sum(count for cell, count in counts.items() if cell.condition == 0) == 150
    assert set(counts.values()) <= {2, 3, 4}


def test_the_order_of_conditions_differs_between_people():
    sessions, _ = survey(20, wanted=15, conditions=2, queries=50)
    assert len({tuple(cell.condition for cell in rated) for rated in sessions}) > 15


def test_nobody_gets_the_same_list_twice():
    (rated,), counts = survey(1, wanted=15, conditions=2, queries=3)
    assert Counter(rated) == dict.fromkeys(counts, 1)
