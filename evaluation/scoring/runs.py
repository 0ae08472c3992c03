"""ANMRR of any system's TREC run."""

from dataclasses import dataclass
from statistics import fmean

from evaluation.scoring.anmrr import adapted_nmrr, cutoffs, relevant_ranks, standard_nmrrs
from evaluation.scoring.trec import Qrels, Run, TrecError


@dataclass(frozen=True)
class RunScore:
    anmrr: float
    per_query: dict[str, float]
    warnings: list[str]


def score_run(qrels: Qrels, run: Run, adapted: int | None = None) -> RunScore:
    """The standard form, or with `adapted` the form for that k.

    The qrels decide which queries count, so a run gains nothing by leaving out a hard one.
    """
    if not qrels.keys() & run.rankings.keys():
        raise TrecError("The run and the qrels have no query in common.")
    relevant = {query: {name for name in row if row[name]} for query, row in qrels.items()}
    ranks = {query: relevant_ranks(run.rankings.get(query, []), relevant[query]) for query in qrels}
    if adapted:
        depths = dict.fromkeys(qrels, adapted)
        per_query = {query: adapted_nmrr(ranks[query], adapted) for query in qrels}
    else:
        counts = {query: len(names) for query, names in relevant.items()}
        depths, per_query = cutoffs(counts), standard_nmrrs(ranks, counts)
    if not per_query:
        raise TrecError("The qrels mark no document as relevant.")

    answered = per_query.keys() & run.rankings.keys()
    remarks = {
        "missing from the run, scored as 1": per_query.keys() - answered,
        "missing from the qrels, left out": run.rankings.keys() - qrels.keys(),
        "without a relevant document, left out": qrels.keys() - per_query.keys(),
        "with fewer results than the cut-off, the rest counted as missed": {
            query
            for query in answered
            if len(run.rankings[query]) < depths[query]
            and (adapted or len(ranks[query]) < len(relevant[query]))
        },
    }
    warnings = [f"Queries {what}: {len(queries)}." for what, queries in remarks.items() if queries]
    if run.contradicts_ranks:
        warnings.append("Ranks and scores disagree. The highest score was taken as the best.")
    return RunScore(fmean(per_query.values()), per_query, warnings)
