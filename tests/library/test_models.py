import pytest
from django.db import connection

from retrieval.library.models import File


def test_a_photos_ready_files_are_not_sought_among_all_ready_files(db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL plans by statistics.")
    assert "photo_id=? AND status=?" in File.objects.filter(photo=1, status="ready").explain()
