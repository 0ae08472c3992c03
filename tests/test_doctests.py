"""Not `--doctest-modules`, which imports every file: one needs PyTorch, another is poison."""

import doctest
from importlib import import_module

import pytest

from tests.needs import ROOT

MODULES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for package in ("cbir_site", "evaluation", "retrieval")
    for path in (ROOT / package).rglob("*.py")
    if b">>> " in path.read_bytes()
)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_docstrings_are_true(name):
    results = doctest.testmod(import_module(name), verbose=False)
    assert results.attempted
    assert not results.failed
