"""Types that several routes share."""

from typing import Annotated, Any, Generic, TypeVar

from ninja import Path, Schema
from pydantic import BaseModel, Field, WithJsonSchema

Item = TypeVar("Item")

Id = Annotated[int, Path(ge=1, le=2**62)]
Name = Annotated[str, Path(max_length=60, pattern=r"^[^\x00]+$")]
Pair = Annotated[list[Item], Field(min_length=2, max_length=2)]
# Not `str`, under which pydantic would refuse a file name that is not UTF-8.
FilePath = Annotated[Any, WithJsonSchema({"type": "string"})]


class Page(BaseModel, Generic[Item]):
    count: int
    next: str | None
    results: list[Item]


class Searched(Page[Item], Generic[Item]):
    searched: int
    not_searched: int


class Problem(Schema):
    detail: str
    fields: dict[str, list[str]]


def answers(shape: Any, status: int = 200) -> dict[Any, Any]:
    """A route's `response`: what it gives, or else what is wrong."""
    return {status: shape, frozenset({400, 401, 403, 404, 409, 422}): Problem}
