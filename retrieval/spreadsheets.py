"""CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from retrieval.batches import batched

Row = Sequence[object]

LINES_PER_CHUNK = 500  # Sending a line costs the server more than making it.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell


def csv_parts(header: Row, rows: Iterable[Row]) -> Iterator[str]:
    for some in batched(chain([header], rows), LINES_PER_CHUNK):
        csv.writer(text := io.StringIO()).writerows([map(_inert, row) for row in some])
        yield text.getvalue()


def download(name: str, content_type: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def csv_response(name: str, header: Row, rows: Iterable[Row]) -> StreamingHttpResponse:
    parts = csv_parts(header, rows)
    encoded = codecs.iterencode(parts, "utf-8-sig", "backslashreplace")  # Excel needs the mark.
    return download(name, "text/csv; charset=utf-8", encoded)
