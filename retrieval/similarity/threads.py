"""Sharing a loop over rows among the cores. The kernels release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="search")


def share(work: Callable[[slice], None], count: int, threads: int, least: int) -> None:
    """Call `work` on slices that cover `range(count)`: one, or several of `least` or more."""
    parts = max(1, min(threads, count // least))
    first, *others = (slice(count * n // parts, count * (n + 1) // parts) for n in range(parts))
    futures = [(_pool(os.getpid()).submit(work, part), part) for part in others]
    work(first)
    for future, part in futures:
        if future.cancel():  # The pool is busy with other searches: do not wait behind them.
            work(part)
        else:
            future.result()
