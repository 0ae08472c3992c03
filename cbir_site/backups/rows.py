"""Any model's rows as lines of JSON, exactly, whichever database they come from or go to.

Django's own serializers cut times to milliseconds and save one row at a time.
"""

import base64
import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.apps.registry import Apps, apps
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

from retrieval.batches import batched
from retrieval.library.paths import PathField

Tables = Callable[[type[models.Model]], Iterable[bytes]]  # Gives a model's lines.

_BATCH = 500


def all_models(schema: Apps = apps) -> list[type[models.Model]]:
    found = schema.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def dump(rows: models.QuerySet[Any]) -> Iterator[bytes]:
    """A line with the columns' names, then one for each row."""
    fields = _fields(rows.model)
    yield _line([field.attname for field in fields])
    values = rows.order_by("pk").values_list(*(field.attname for field in fields))
    for row in values.iterator(chunk_size=_BATCH):
        yield _line([_encode(field, value) for field, value in zip(fields, row, strict=True)])


def load(model: type[models.Model], lines: Iterable[bytes], database: BaseDatabaseWrapper) -> None:
    """By plain SQL, as saving a model would stamp it with the present time."""
    rows = map(json.loads, lines)
    names, by_name = next(rows), {field.attname: field for field in _fields(model)}
    if sorted(names) != sorted(by_name):
        raise ValueError(f"its table {model._meta.label} has other columns")
    fields = [by_name[name] for name in names]
    quote = database.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})"
    with database.cursor() as cursor:
        for batch in batched(rows, _BATCH):
            values = [
                [_decode(*pair, database) for pair in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(insert, values)


def _fields(model: type[models.Model]) -> list["models.Field[Any, Any]"]:
    return [f for f in model._meta.local_fields if f.concrete and not getattr(f, "generated", 0)]


def _line(values: list[Any]) -> bytes:
    return json.dumps(values, default=str, sort_keys=True, separators=(",", ":")).encode() + b"\n"


def _encode(field: "models.Field[Any, Any]", value: Any) -> Any:
    if value is None or not isinstance(field, models.BinaryField):
        return value
    return base64.b64encode(os.fsencode(value) if isinstance(field, PathField) else value).decode()


def _decode(field: "models.Field[Any, Any]", value: Any, database: BaseDatabaseWrapper) -> Any:
    if value is not None:
        binary = isinstance(field, models.BinaryField)
        value = base64.b64decode(value) if binary else field.to_python(value)
    return field.get_db_prep_save(value, database)
