"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

Row = Sequence[object]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell


def csv_lines(header: Row, rows: Iterable[Row]) -> Iterator[str]:
    for row in chain([header], rows):
        line = io.StringIO()
        csv.writer(line).writerow(map(_inert, row))
        yield line.getvalue()


def download(name: str, content_type: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def in_chunks(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Sending a line costs the server more than making it."""
    remaining = iter(lines)
    while some := list(islice(remaining, 500)):
        yield b"".join(some)


def csv_response(name: str, header: Row, rows: Iterable[Row]) -> StreamingHttpResponse:
    lines = chain(["\N{BYTE ORDER MARK}"], csv_lines(header, rows))  # Excel needs it to read UTF-8.
    encoded = (line.encode(errors="backslashreplace") for line in lines)
    return download(name, "text/csv; charset=utf-8", in_chunks(encoded))
