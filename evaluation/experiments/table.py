"""A table of results, as JSON keeps it and as people read it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Record = Mapping[str, Any]

_NOT_SHARES = ("p = q", "Shift of S")


@dataclass(frozen=True)
class Table:
    """Rows are lists, since PostgreSQL would reorder a mapping's keys. Shares run from 0 to 1."""

    name: str
    title: str
    reading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, name: str, title: str, reading: str, records: Sequence[Record]) -> "Table":
        columns = list(records[0]) if records else []
        return cls(name, title, reading, columns, [list(record.values()) for record in records])

    @property
    def records(self) -> list[Record]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    @property
    def texts(self) -> list[list[str]]:
        return [[_text(*cell) for cell in record.items()] for record in self.records]

    @property
    def is_long(self) -> bool:
        return len(self.rows) > 15

    def lines(self) -> Iterator[str]:
        """In aligned columns, for a terminal."""
        cells = [list(self.columns), *self.texts]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _text(column: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if column in _NOT_SHARES else f"{100 * value:.1f} %"
    return "–" if value is None else str(value)
