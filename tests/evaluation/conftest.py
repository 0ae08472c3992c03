import pytest

from tests.evaluation.studies import Researcher


@pytest.fixture
def researcher(owner, library):
    return Researcher(owner, library)
