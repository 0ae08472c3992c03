"""A stream of any length, taken a few items at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """
    >>> list(batched(range(5), 2))
    [[0, 1], [2, 3], [4]]
    """
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
