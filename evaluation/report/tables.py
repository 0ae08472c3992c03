"""The report's tables. The page and the CSV files show the same ones."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from statistics import fmean
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from evaluation.models import Query
from evaluation.report.findings import Findings, Outcome, Scores
from evaluation.scoring.comparison import compare
from evaluation.scoring.satisfaction import GRADES
from retrieval.library.templatetags.formats import percent
from retrieval.similarity.categories import CATEGORIES
from retrieval.similarity.measures import DESCRIPTOR_TITLES, Measure

Format = Callable[[Any], str]

_COUNT, _GRADE, _SCORE = "{:,}".format, "{:.2f}".format, "{:.3f}".format


def _p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else _SCORE(value)


_CHANGES: list[tuple[str, Format]] = [
    ("Improved", percent),
    ("Worsened", percent),
    ("Equal", percent),
    ("p", _p_value),
]


def _content(value: Any, text: Format) -> str:
    content = escape("–" if value is None else text(value))
    if isinstance(value, Query):
        return f'<a href="{value.get_absolute_url()}">{content}</a>'
    return content


@dataclass(frozen=True)
class Table:
    columns: Sequence[tuple[str, Format]]
    rows: Sequence[Sequence[Any]]  # None where there is no figure.

    @property
    def header(self) -> list[str]:
        return [title for title, _ in self.columns]

    @property
    def html(self) -> SafeString:
        """Its head and body. A template would take several times as long over the cells."""
        formats = [text for _, text in self.columns]
        head = self._line("th", map(escape, self.header))
        body = "".join(self._line("td", map(_content, row, formats)) for row in self.rows)
        return mark_safe(f"<thead>{head}</thead><tbody>{body}</tbody>")

    def _line(self, tag: str, contents: Iterable[str]) -> str:
        kinds = ("" if text is str else ' class="number"' for _, text in self.columns)
        cells = (f"<{tag}{kind}>{each}</{tag}>" for kind, each in zip(kinds, contents, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    @property
    def values(self) -> Iterator[list[Any]]:
        for row in self.rows:
            yield [str(value) if isinstance(value, Query) else value for value in row]


def _only(scores: Scores, queries: Collection[int]) -> Scores:
    return {query: score for query, score in scores.items() if query in queries}


def _mean(scores: Scores, queries: Collection[int]) -> float | None:
    return fmean(values) if (values := _only(scores, queries).values()) else None


def _changes(scores: Scores, baseline: Scores) -> list[float | None]:
    if found := compare(scores, baseline):
        return [found.improved, found.worsened, found.equal, found.p_value]
    return [None] * len(_CHANGES)


def satisfaction(findings: Findings) -> Table:
    rows = []
    for outcome in findings.designed:
        if found := outcome.satisfaction:
            others = {} if outcome is findings.baseline else findings.baseline.mean_grades
            rows.append(
                [
                    outcome.condition.name,
                    found.mean,
                    *(found.interval or (None, None)),
                    found.answers,
                    found.participants,
                    outcome.skipped,
                    *found.distribution,
                    _changes(outcome.mean_grades, others)[-1],
                ]
            )
    grades = [(title, _GRADE) for title in ("Mean", "95 % from", "95 % to")]
    counts = [(str(title), _COUNT) for title in ("Answers", "Participants", "Skipped", *GRADES)]
    return Table([("Condition", str), *grades, *counts, ("p", _p_value)], rows)


def _accuracy(
    findings: Findings, outcome: Outcome, baseline: Outcome, queries: Collection[int]
) -> list[Any]:
    others = {} if outcome is baseline else baseline.adapted
    return [
        outcome.condition.name,
        outcome.condition.searched,
        outcome.judged,
        len(queries),
        _mean(outcome.adapted, queries),
        *([] if findings.study.is_judged else [_mean(outcome.standard, queries)]),
        _mean(outcome.precision, queries),
        *_changes(_only(outcome.adapted, queries), others),
    ]


def _accuracy_columns(findings: Findings) -> list[tuple[str, Format]]:
    return [
        ("Condition", str),
        ("Photos", _COUNT),
        ("Judged", percent),
        ("Queries", _COUNT),
        ("ANMRR", _SCORE),
        *([] if findings.study.is_judged else [("Standard ANMRR", _SCORE)]),
        (f"Precision at {findings.study.k}", percent),
        *_CHANGES,
    ]


def accuracy(findings: Findings) -> Table:
    scored = findings.scored
    rows = [_accuracy(findings, each, findings.baseline, scored) for each in findings.designed]
    return Table(_accuracy_columns(findings), rows)


def fitted(findings: Findings) -> Table:
    """Each fitted condition below the one it started from, on the queries it has not seen."""
    designed = {outcome.condition.pk: outcome for outcome in findings.designed}
    rows = []
    for outcome in findings.fitted:
        start = designed[outcome.condition.fitted_from_id or 0]
        held_out = (outcome.adapted.keys() & start.adapted.keys()) - set(outcome.condition.training)
        rows += [_accuracy(findings, each, start, held_out) for each in (start, outcome)]
    return Table(_accuracy_columns(findings), rows)


def _per_condition(findings: Findings) -> list[tuple[str, Format]]:
    return [(outcome.condition.name, _SCORE) for outcome in findings.designed]


def categories(findings: Findings) -> Table:
    scored = findings.scored
    category_of = {query.pk: query.category for query in findings.queries if query.pk in scored}
    sizes = Counter(category_of.values())
    rows = []
    for category in filter(sizes.get, [*CATEGORIES, ""]):
        queries = {query for query in scored if category_of[query] == category}
        means = [_mean(outcome.adapted, queries) for outcome in findings.designed]
        name = category.capitalize() or "No category"
        rows.append([name, len(queries), len(queries) / len(scored), *means])
    columns: list[tuple[str, Format]] = [("Category", str), ("Queries", _COUNT), ("Share", percent)]
    return Table([*columns, *_per_condition(findings)], rows)


def queries(findings: Findings) -> Table:
    rows = [
        [
            query,
            query.category.capitalize() or None,
            *(outcome.adapted.get(query.pk) for outcome in findings.designed),
        ]
        for query in findings.queries
    ]
    return Table([("Query", str), ("Category", str), *_per_condition(findings)], rows)


def weights(findings: Findings) -> Table:
    """The fitted weights, for all queries and for each category that has moved from those."""
    rows = []
    for outcome in findings.fitted:
        name, measure = outcome.condition.name, Measure.from_json(outcome.condition.measure)
        rows.append([name, "All", *measure.weights])
        rows += [
            [name, category.capitalize(), *own]
            for category, own in measure.category_weights.items()
            if own != measure.weights
        ]
    descriptors = [(title, "{:g}".format) for title in DESCRIPTOR_TITLES.values()]
    return Table([("Measure", str), ("Category", str), *descriptors], rows)


TABLES = {
    table.__name__: table
    for table in (satisfaction, accuracy, categories, queries, fitted, weights)
}


def as_json(findings: Findings) -> dict[str, list[dict[str, Any]]]:
    """Every table, as rows keyed by the headings of its CSV file."""
    built = {name: table(findings) for name, table in TABLES.items()}
    return {
        name: [dict(zip(table.header, row, strict=True)) for row in table.values]
        for name, table in built.items()
    }
