"""Concept search: the functions that pages, commands and the API call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import answers, holdings
from retrieval.concepts.listing import Listing
from retrieval.concepts.prediction.binomial import BinomialModel, DetectorRates, uniform
from retrieval.concepts.prediction.candidates import Performance
from retrieval.concepts.query import Model, Outcome, Query
from retrieval.concepts.query_text import parse
from retrieval.library.filters import Filters, scope

_ANSWERS = {
    Model.CALIBRATED: answers.calibrated,
    Model.BINOMIAL: answers.binomial,
    Model.SIMULATION: answers.simulation,
}


def run_query(query: Query) -> Outcome:
    """Search. With nothing labelled, Simulation falls back on the demo photos if it has them."""
    held = holdings.for_query(query)
    if query.model is Model.SIMULATION and not len(held.knowledge[0].labels.rows):
        demo = replace(query, filters=replace(query.filters, demo=True))
        if scope(demo.filters).count:
            query, held = demo, holdings.for_query(demo)
    return _ANSWERS[query.model](query, held)


def simulated_grids(query: Query, photo_ids: Sequence[int]) -> NDArray[np.bool_]:
    """(n, 100): the falsified patches of a simulation's results, given its `outcome.query`."""
    (known,) = holdings.for_query(query).knowledge
    return answers.simulated_decisions(query, known)[np.searchsorted(known.labels.rows, photo_ids)]


def matching(text: str, filters: Filters | None = None) -> NDArray[np.bool_]:
    """By photo id, what a balanced search for the text returns. Raises QueryTextError."""
    query = Query(parse(text, holdings.vocabulary()), filters=filters or Filters())
    return run_query(query).results.mask()


def predict(query: Query) -> dict[str, Any]:
    """The binomial model's system query, for a query from `PredictionForm`, as JSON."""
    (condition,) = query.conditions
    if condition.concept:
        best = run_query(query).chosen
    else:
        assert query.p is not None and query.q is not None  # noqa: PT018
        model = BinomialModel(condition.user_query, DetectorRates(query.p, query.q), uniform())
        best = model.search_space().best(query.goal, query.minimums)
    return {
        "concept": condition.concept or None,
        "system_query": [best.system_query.low, best.system_query.up],
        "precision": best.expected.precision,
        "recall": best.expected.recall,
        "minimums_met": query.minimums.under(query.goal).met_by(best.expected),
    }


def as_json(outcome: Outcome, offset: int = 0, limit: int | None = None) -> dict[str, Any]:
    """The public shape of an answer, with all its results or a page of them."""
    return summary(outcome) | {"results": Listing.of(outcome, offset, limit).records()}


def summary(outcome: Outcome) -> dict[str, Any]:
    """An answer without its results."""
    expected, ranges, measured = outcome.chosen.expected, outcome.ranges, outcome.measured
    return {
        "query": outcome.query.text,
        "reading": outcome.query.reading,
        "model": outcome.query.model.value,
        "rule": outcome.chosen.token,
        "searched": outcome.searched,
        "not_searched": outcome.not_searched,
        "predicted": {
            "precision": expected.precision,
            "recall": expected.recall,
            "precision_interval": ranges and list(ranges.precision),
            "recall_interval": ranges and list(ranges.recall),
        },
        "calibrated": _figures(outcome.calibrated),
        "measured": _figures(measured.chosen if measured else None),
        "minimums_met": outcome.minimums_met,
        "provisional": outcome.basis.provisional,
        "basis": outcome.basis.account,
        "count": len(outcome.results),
    }


def _figures(performance: Performance | None) -> dict[str, float] | None:
    if performance is None:
        return None
    precision, recall = performance.figures.tolist()
    return {"precision": precision, "recall": recall, "photos": performance.photos}
