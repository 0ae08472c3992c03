"""The figures that go with the tables."""

from collections.abc import Sequence
from typing import Literal

from evaluation.experiments.table import Record, Table
from evaluation.experiments.trials import ENOUGH_RELEVANT
from retrieval.charts import Axis, Chart, Point, Series

_FIGURES = ("precision", "recall")
_SHAPES: Sequence[Literal["cross", "circle", "diamond"]] = ("cross", "circle", "diamond")
_BIN = 5


def charts_of(table: Table) -> list[Chart]:
    if not table.rows:
        return []
    match table.name:
        case "queries" | "real":
            return [_predicted_against_actual(table, figure) for figure in _FIGURES]
        case "distributions":
            return [_distribution(table.records, concept) for concept in table.columns[1:]]
        case "jackknife":
            return [_jackknife(table.records, statistic) for statistic in ("Bias", "Deviation")]
    return []


def _predicted_against_actual(table: Table, figure: str) -> Chart:
    def points(rows: Sequence[Record]) -> list[Point]:
        return [
            Point(
                predicted := row[f"Predicted {figure}"],
                actual := row[f"Actual {figure}"],
                f"{_query(row)}: predicted {100 * predicted:.0f} %, actual {100 * actual:.0f} %",
            )
            for row in rows
        ]

    rows = [row for row in table.records if row["Relevant"] >= ENOUGH_RELEVANT] or table.records
    if table.name == "queries":
        series = [Series("A query", points(rows), "dot")]
    else:
        models = dict.fromkeys(row["Model"] for row in rows)
        series = [
            Series(model, points([row for row in rows if row["Model"] == model]), shape)
            for model, shape in zip(models, _SHAPES, strict=False)
        ]
    return Chart(
        f"Actual against predicted {figure}",
        Axis(f"Predicted {figure}", up=1, percent=True),
        Axis(f"Actual {figure}", up=1, percent=True),
        [Series("As predicted", [Point(0, 0), Point(1, 1)]), *series],
    )


def _query(row: Record) -> str:
    return row.get("Query") or f"{row['Concept']} {row['U']} at {row['p = q']}, {row['Method']}"


def _distribution(rows: Sequence[Record], concept: str) -> Chart:
    bars = []
    for low in range(1, len(rows), _BIN):
        photos = sum(row[concept] for row in rows[low : low + _BIN])
        bars.append(Point(low - 1 + _BIN / 2, photos, f"{low}–{low + _BIN - 1} %: {photos} photos"))
    return Chart(
        f"Distribution of {concept}",
        Axis(f"Coverage with {concept}, %", up=100),
        Axis("Photos"),
        [Series(concept, bars, "bars")],
        height=220,
    )


def _jackknife(rows: Sequence[Record], statistic: str) -> Chart:
    def bars(column: str) -> list[Point]:
        return [
            Point(low + 0.5, row[column], f"{row['Points']} points: {100 * row[column]:.0f} %")
            for low, row in enumerate(rows)
        ]

    return Chart(
        f"Jackknife {statistic.lower()} of the predictions",
        Axis(f"{statistic}, in points (the last bars hold all beyond)", up=len(rows)),
        Axis("Share of predictions", up=1, percent=True),
        [Series(figure.title(), bars(f"{statistic} of {figure}"), "bars") for figure in _FIGURES],
        height=240,
    )
