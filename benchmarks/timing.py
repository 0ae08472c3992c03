import time
from collections.abc import Callable

from tests.product import Product


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def command_seconds(product: Product, *command: object) -> float:
    """Its output is read from a pipe, but not decoded: that would be the reader's time."""

    def run() -> None:
        with product.spawn(*command) as process:
            while process.stdout.buffer.read(2**20):
                pass
        assert process.returncode == 0, command

    return seconds(run)
