"""Any number of ids as one parameter of a query."""

import json
from collections.abc import Iterable

import numpy as np
from django.db import connection
from django.db.models import BinaryField, F, IntegerField, Q, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Substr
from django.db.models.lookups import Exact
from numpy.typing import NDArray


def among(ids: Iterable[int]) -> RawSQL:
    """For `__in`. Of a list, Django prepares each id by itself, and SQLite takes only so many."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(sorted(ids))])
    return RawSQL("SELECT unnest(%s::bigint[])", [sorted(ids)])


def selected_by(mask: NDArray[np.bool_], field: str) -> Q:
    """That the mask is true at the field's id. Quick for each row, but no index can serve it."""
    flags, place = Value(mask.tobytes(), BinaryField()), Cast(F(field) + 1, IntegerField())
    return Q(Exact(Substr(flags, place, 1, output_field=BinaryField()), b"\1"))
