"""The experiments' results as the paper tabulates them. Shares run from 0 to 1."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluation.experiments.checks import Check, Verdict
from evaluation.experiments.table import Table
from evaluation.experiments.trials import ENOUGH_RELEVANT, OPTIMISED_GOALS, Setting, Trial
from retrieval.concepts.conditions import text_of
from retrieval.concepts.grid import PATCHES, Interval
from retrieval.concepts.prediction.binomial import Distribution
from retrieval.concepts.prediction.candidates import Floats, Goal

# The paper's own choice of rows: (concept, lower end of U, p = q).
_TABLE_1 = {("grass", 10, 0.9), ("grass", 30, 0.8), ("buildings", 10, 0.9), ("buildings", 30, 0.8)}
_TABLE_2 = {("sky", 10, 0.9), ("water", 20, 0.85), ("sky", 10, 0.75), ("grass", 30, 0.75)}
_JACKKNIFE_BINS = 6


def simulated(trials: Sequence[Trial]) -> list[Table]:
    informed = [trial for trial in trials if trial.distribution is Distribution.COMPLETE]
    return [
        _queries(informed),
        Table.of(
            "table-1",
            "Table 1: maximum recall with precision of at least 50 %",
            "Each query as typed, then with the system query S that the model chose. The mean of "
            "the simulated retrievals should be the prediction; the deviation is large where few "
            "photos are relevant.",
            [
                _row(trial, Method=trial.goal.label)
                for trial in informed
                if _key(trial.setting) in _TABLE_1 and trial.goal in (Goal.AS_TYPED, Goal.RECALL)
            ],
        ),
        Table.of(
            "table-2",
            "Table 2: knowing less of the distribution",
            "The balanced goal under each distribution. A cruder one spoils the prediction far "
            "more than the system query, and so than the retrieval.",
            [
                _row(trial, Distribution=trial.distribution.value)
                for trial in trials
                if _key(trial.setting) in _TABLE_2 and trial.goal is Goal.JOINT
            ],
        ),
        _methods(trials),
    ]


def _key(setting: Setting) -> tuple[str, int, float]:
    return setting.concept, setting.user_query.low, setting.rate


def _span(interval: Interval) -> str:
    return f"{interval.low}–{interval.up}"


def _pair(name: str, figures: Floats | None) -> dict[str, float | None]:
    precision, recall = (None, None) if figures is None else figures.round(4).tolist()
    return {f"{name} precision": precision, f"{name} recall": recall}


def _row(trial: Trial, **method: str) -> dict[str, Any]:
    setting = trial.setting
    return {
        "Concept": setting.concept,
        "U": _span(setting.user_query),
        "p = q": setting.rate,
        "Relevant": setting.relevant,
        **method,
        "S": _span(trial.system_query),
        **_pair("Predicted", trial.predicted),
        **_pair("Actual", trial.mean),
        **_pair("Deviation of", trial.deviation),
    }


def _queries(trials: Sequence[Trial]) -> Table:
    errors = [trial.error.max() for trial in trials if trial.setting.relevant >= ENOUGH_RELEVANT]
    finding = (
        f"With {ENOUGH_RELEVANT} or more relevant photos, the mean retrieval is at most "
        f"{100 * max(errors):.2f} points from its prediction."
        if errors
        else f"None has {ENOUGH_RELEVANT} relevant photos yet, so chance plays a large part."
    )
    return Table.of(
        "queries",
        f"The {len({trial.setting for trial in trials})} simulated queries",
        "Labels are falsified at six values of p = q and searched for five intervals, many times "
        f"over. A point on the diagonal is a prediction that came true. {finding}",
        [_row(trial, Method=trial.goal.label) for trial in trials],
    )


def _methods(trials: Sequence[Trial]) -> Table:
    groups = defaultdict(list)
    for trial in trials:
        if trial.setting.relevant:
            groups[trial.goal, trial.distribution].append(trial)
    methods = [(goal, distribution) for goal in OPTIMISED_GOALS for distribution in Distribution]
    methods += [(Goal.MAPPED, Distribution.COMPLETE), (Goal.AS_TYPED, Distribution.COMPLETE)]
    rows = []
    for goal, distribution in methods if groups else ():
        group, optimised = groups[goal, distribution], goal in OPTIMISED_GOALS
        best = groups[goal if optimised else Goal.JOINT, Distribution.COMPLETE]
        shift = np.abs(_ends(group) - _ends(best)).mean()
        error = np.mean([trial.error for trial in group], axis=0)
        rows.append(
            {
                "Method": goal.label,
                "Distribution": distribution.value if optimised else "none",
                "Shift of S": round(float(shift), 2),
                **_pair("Actual", np.mean([trial.mean for trial in group], axis=0)),
                **_pair("Error of", error if optimised else None),
            }
        )
    return Table.of(
        "table-3",
        "Table 3: the methods compared",
        "Means over the queries that some photo meets. The shift is how many patches the ends of S "
        "lie from the best ones; the error is that of the prediction. Mapping predicts nothing.",
        rows,
    )


def _ends(trials: Sequence[Trial]) -> NDArray[np.intp]:
    return np.array([(trial.system_query.low, trial.system_query.up) for trial in trials])


def jackknife(trials: Sequence[Trial]) -> Table:
    tested = [
        trial
        for trial in trials
        if trial.distribution is Distribution.COMPLETE and trial.goal in (Goal.AS_TYPED, Goal.JOINT)
    ]
    sizes = np.array([(trial.jackknife_bias, trial.jackknife_deviation) for trial in tested])
    points = np.minimum(100 * np.abs(sizes), _JACKKNIFE_BINS - 1).astype(int)
    rows = []
    for low in range(_JACKKNIFE_BINS):
        bias, deviation = (points == low).mean(axis=0)
        span = f"{low}–{low + 1}" if low < _JACKKNIFE_BINS - 1 else f"{low} or more"
        rows.append({"Points": span, **_pair("Bias of", bias), **_pair("Deviation of", deviation)})
    return Table.of(
        "jackknife",
        "Figures 7 and 8: the jackknife",
        "Each typed and balanced prediction is made three more times, with a third of the photos "
        "left out. The less they move, the less the exact distribution matters.",
        rows,
    )


def distributions(counts: Mapping[str, NDArray[np.intp]]) -> Table:
    absent = ", ".join(f"{(each == 0).mean():.0%} for {name}" for name, each in counts.items())
    photos = {name: np.bincount(each, minlength=PATCHES + 1) for name, each in counts.items()}
    return Table.of(
        "distributions",
        "Figures 5 and 6: the concept distributions",
        "How many labelled photos have each coverage. The charts leave out those with none: "
        f"{absent.replace('%', ' %')}.",
        [
            {"Coverage": count, **{name: int(each[count]) for name, each in photos.items()}}
            for count in range(PATCHES + 1)
        ],
    )


def verdict_columns(verdict: Verdict) -> dict[str, Any]:
    return {
        "Queries": verdict.queries,
        **_pair("Error of", verdict.error),
        "Within range": verdict.held and round(verdict.held, 4),
        "Width of range": verdict.width and round(verdict.width, 4),
        "F1": round(verdict.f1, 4),
        "F1 as typed": round(verdict.typed_f1, 4),
    }


def real(checks: Mapping[str, Sequence[Check]]) -> list[Table]:
    verdicts = {model: Verdict.of(each) for model, each in checks.items()}
    return [
        Table.of(
            "real-summary",
            "Real detectors: how far off each model is",
            f"Means over the balanced queries with {ENOUGH_RELEVANT} or more relevant photos, "
            "on labelled photos that the detectors never saw. The binomial model is given the true "
            "p, q and distribution; the calibrated one is tested only on photos that it was not "
            "fitted to.",
            [{"Model": model, **verdict_columns(v)} for model, v in verdicts.items() if v],
        ),
        Table.of(
            "real",
            "Real detectors: predicted against actual",
            "A point below the diagonal promised too much. Queries that few photos meet scatter by "
            "chance alone.",
            [
                {
                    "Query": text_of(check.conditions),
                    "Relevant": int(check.actual.relevant),
                    "Model": model,
                    **_pair("Predicted", check.predicted.figures),
                    **_pair("Actual", check.actual.figures),
                }
                for model, each in checks.items()
                for check in each
                if check.actual.relevant
            ],
        ),
    ]
