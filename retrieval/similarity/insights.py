"""The statistics of this library's distances."""

from dataclasses import asdict
from typing import Any

import numpy as np

from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.library.jobs import Run, task
from retrieval.library.models import Job
from retrieval.similarity import reports
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.statistics import collection_statistics
from retrieval.similarity.tables import open_index


@task(Job.Priority.INTERACTIVE)
def measure_distances(run: Run, revision: str) -> dict[str, Any]:
    index = open_index()
    photos = np.flatnonzero(index.searchable(BUILT_IN["cophir"], scope().mask))
    if len(photos) < 3:
        raise LibraryError("Distances can be compared once three photos are indexed.")
    reports.drop_older(measure_distances)
    return asdict(collection_statistics(index, photos))
