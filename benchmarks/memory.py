"""Whether a worker's memory grows with the number of photos that it has indexed."""

import re
import tempfile
from pathlib import Path

from benchmarks.indexing import distinct_photos
from benchmarks.result import Result
from tests.product import Product, children, eventually

FEW, MANY = 500, 5000


def _resident_megabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+) kB", status)[0]) * 1024 / 10**6


def worker_memory(few: int = FEW, many: int = MANY) -> Result:
    """One and the same worker process after `many` photos, against itself after `few`."""
    sizes = []
    with tempfile.TemporaryDirectory() as scratch:
        product = Product(Path(scratch, "home"))
        with product.running("worker", "--processes", 1) as supervisor:
            eventually(lambda: list(product.home.glob("workers/[!.]*")))
            (worker,) = children(supervisor, "run_worker")
            for numbers in (range(few), range(few, many)):
                folder = distinct_photos(Path(scratch, str(numbers.stop)), numbers)
                with product.running("index", folder) as index:
                    assert index.wait() == 0
                assert children(supervisor, "run_worker") == [worker]
                sizes.append(_resident_megabytes(worker))
                print(
                    f"{sizes[-1]:.0f} MB after {product.evaluate('Photo.objects.count()')} photos"
                )
    return Result("worker-memory", sizes[1], sizes[0], "MB")


BENCHMARKS = {"worker-memory": worker_memory}
