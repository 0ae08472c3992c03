"""Any number of ids as one parameter of a query."""

import json
from collections.abc import Iterable

from django.db import connection
from django.db.models.expressions import RawSQL


def among(ids: Iterable[int]) -> RawSQL:
    """For `__in`. Of a list, Django prepares each id by itself, and SQLite takes only so many."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(sorted(ids))])
    return RawSQL("SELECT unnest(%s::bigint[])", [sorted(ids)])
