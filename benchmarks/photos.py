"""The real photos that benchmarks run on, and a place for what they make of them."""

import os
import sys
import tempfile
from pathlib import Path

SCRATCH = Path(tempfile.gettempdir()) / "tessera-benchmarks"


def collection(name: str) -> Path:
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TESSERA_BENCHMARK_DATA", default)) / name
    if not folder.exists():
        sys.exit(f"{folder} is missing. Point TESSERA_BENCHMARK_DATA at the photo collections.")
    return folder
