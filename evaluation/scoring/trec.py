"""TREC's two text formats: relevance judgements ("qrels") and ranked results ("runs")."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

MAX_BYTES = 200_000_000

Qrels = dict[str, dict[str, bool]]


class TrecError(ValueError):
    """The message names the line and the cause."""


@dataclass(frozen=True)
class Run:
    rankings: dict[str, list[str]]
    contradicts_ranks: bool  # Usually a sign that the scores are distances.


def read_qrels(data: bytes) -> Qrels:
    """{query: {document: relevant}}. Any grade above 0 is relevant."""
    qrels: Qrels = defaultdict(dict)
    for line, (query, _, document, grade) in _rows(data, "query 0 document relevance"):
        relevant = _number(grade, "relevance", line) > 0
        if qrels[query].setdefault(document, relevant) != relevant:
            raise TrecError(f"Line {line} contradicts an earlier one on {document} for {query}.")
    return dict(qrels)


def read_run(data: bytes) -> Run:
    """As in trec_eval the highest score comes first. The rank column only breaks ties."""
    results: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for line, row in _rows(data, "query Q0 document rank score name"):
        query, _, document, rank, score, _ = row
        if document in results[query]:
            raise TrecError(
                f"Line {line} lists {document} for {query} again. A file holds one run only."
            )
        results[query][document] = -_number(score, "score", line), _number(rank, "rank", line)
    return Run(
        rankings={query: sorted(keys, key=keys.__getitem__) for query, keys in results.items()},
        contradicts_ranks=any(
            rank > next_rank
            for keys in results.values()
            for (_, rank), (_, next_rank) in pairwise(sorted(keys.values()))
        ),
    )


def write_qrels(qrels: Mapping[str, Mapping[str, bool]]) -> str:
    return _text(
        (query, 0, document, int(relevant))
        for query, verdicts in qrels.items()
        for document, relevant in verdicts.items()
    )


def write_run(rankings: Mapping[str, Sequence[str]], name: str) -> str:
    """The score is the negated rank, so that every reader keeps the order of tied distances."""
    return _text(
        (query, "Q0", document, rank, -rank, name)
        for query, ranking in rankings.items()
        for rank, document in enumerate(ranking, start=1)
    )


def _text(rows: Iterable[Sequence[object]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def _rows(data: bytes, layout: str) -> Iterator[tuple[int, list[str]]]:
    if len(data) > MAX_BYTES:
        raise TrecError(f"The file is larger than {MAX_BYTES // 10**6} MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TrecError("The file is not UTF-8 text. Save it as UTF-8.") from None
    columns, empty = len(layout.split()), True
    for line, content in enumerate(text.splitlines(), start=1):
        row = content.split()
        if not row or row[0].startswith("#"):
            continue
        if len(row) != columns:
            raise TrecError(
                f"Line {line} should have {columns} columns separated by spaces or tabs "
                f"({layout}), but has {len(row)}: {content[:80]!r}"
            )
        empty = False
        yield line, row
    if empty:
        raise TrecError(f"The file has no lines of the form “{layout}”.")


def _number(text: str, column: str, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        hint = "Write decimals with a point." if "," in text else "TREC files have no header."
        raise TrecError(f"Line {line}: the {column} {text[:40]!r} is not a number. {hint}")
    return value
