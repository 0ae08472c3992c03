import io
import json

import pytest
from django.core.management import call_command

from retrieval.vision.landscapes import landscape


@pytest.fixture
def photos(library):
    """Eight landscapes in the library, as 0.png to 7.png."""
    return list(library.add({f"{seed}.png": landscape(seed).image for seed in range(8)}).values())


@pytest.fixture
def command(library):
    """Runs a command in this process, and returns its JSON."""

    def run(*arguments):
        call_command(*map(str, arguments), "--json", stdout=(output := io.StringIO()))
        return json.loads(output.getvalue())

    return run
