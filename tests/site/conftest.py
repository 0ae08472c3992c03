import pytest

from tests.library.collection import write_many
from tests.site.outcomes import PHOTOS


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Enough photos for a fault to strike in mid-run."""
    return write_many(tmp_path_factory.mktemp("photos"), PHOTOS)
