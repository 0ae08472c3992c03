"""One look at slowly changing state for a whole request, which is quicker and also consistent."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_seen: ContextVar[dict[Hashable, Any] | None] = ContextVar("seen", default=None)


@contextmanager
def snapshot() -> Iterator[None]:
    """For code that only reads."""
    token = _seen.set({})
    try:
        yield
    finally:
        _seen.reset(token)


def once_per_snapshot(look: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Outside a snapshot, the function is called every time."""

    @wraps(look)
    def remembering(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        if (seen := _seen.get()) is None:
            return look(*args, **kwargs)
        if (key := (look, args, *kwargs.items())) not in seen:
            seen[key] = look(*args, **kwargs)
        return seen[key]

    return remembering
