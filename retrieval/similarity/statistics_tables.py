"""`Statistics`, in its JSON form, as tables for the page, its downloads and the command."""

from dataclasses import dataclass
from typing import Any

from retrieval.similarity.measures import DESCRIPTOR_TITLES
from retrieval.similarity.statistics import BINS

TITLES = DESCRIPTOR_TITLES | {
    "cophir": "Weighted sum",
    "cophir-log": "Logarithmic form",
    "default": "Default measure",
}
_WAYS = {"basic": "Basic", "equal": "Equal"} | TITLES
_PAPER_DIMENSIONALITY = {
    "scalable_color": 7.144,
    "color_structure": 5.116,
    "color_layout": 3.576,
    "edge_histogram": 7.507,
    "homogeneous_texture": 1.323,
    "cophir": 12.9,
    "cophir-log": 16.2,
}


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its name, and the others are numbers or None."""

    header: list[str]
    rows: list[list[Any]]


def bin_centres() -> list[float]:
    return [(number + 0.5) / BINS for number in range(BINS)]


def in_order(values: dict[str, Any]) -> dict[str, Any]:
    """PostgreSQL does not keep the order of a JSON object."""
    return {name: values[name] for name in _WAYS if name in values}


def tables(found: dict[str, Any]) -> dict[str, Table]:
    descriptors, shares = list(in_order(found["basic"])), in_order(found["shares"])
    histograms = {
        f"{TITLES[name]}{note}": each["histogram"]
        for part, note in (("basic", ", basic"), ("equal", ", equal"), ("measures", ""))
        for name, each in in_order(found[part]).items()
    }
    return {
        "dimensionality": Table(
            ["Distance", "Mean", "This library", "CoPhIR"],
            [
                [
                    TITLES[name],
                    each["mean"],
                    each["dimensionality"],
                    _PAPER_DIMENSIONALITY.get(name),
                ]
                for name, each in in_order(found["basic"] | found["measures"]).items()
            ],
        ),
        "correlations": Table(
            ["Descriptor", *(TITLES[name] for name in descriptors)],
            [[TITLES[a], *(found["correlations"][a][b] for b in descriptors)] for a in descriptors],
        ),
        "shares": Table(
            ["Descriptor", *(_WAYS[way] for way in shares)],
            [[TITLES[name], *(each.get(name) for each in shares.values())] for name in descriptors],
        ),
        "histograms": Table(
            ["Normalised distance", *histograms],
            [list(row) for row in zip(bin_centres(), *histograms.values(), strict=True)],
        ),
    }
