"""What a test may need from the machine. Absent, it skips; under CI=true it fails instead."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def lacking(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def shared_data(name):
    """A folder of real photos, kept beside the checkout because most have no open licence."""
    folder = ROOT.parent / "shared" / "data" / name
    if not folder.exists():
        lacking(f"needs the photos in ../shared/data/{name}")
    return folder


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    return lacking(f"needs {names[0]} on PATH")
