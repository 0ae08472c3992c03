from dataclasses import dataclass

import numpy as np
import pytest

from retrieval.concepts.labelling.saving import Draft, save
from retrieval.concepts.masks import MaskLabel, region_label
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching.tasks import begin_teaching
from retrieval.library import catalogue, pipeline
from retrieval.library.backbone import BACKBONE
from retrieval.library.models import Feature, Job, Photo
from retrieval.vision.landscapes import landscape

PHOTOS = 48


@pytest.fixture(scope="session")
def landscapes():
    """The stored features of generated landscapes, and their water as (n, 100) labels."""
    scenes = [landscape(seed) for seed in range(PHOTOS)]
    dry = np.zeros((10, 10), bool)
    labels = [region_label(scene.regions.get("water", dry)).patches for scene in scenes]
    return [BACKBONE.extract(scene.image) for scene in scenes], np.array(labels)


@dataclass
class Classroom:
    """A library that has features and no files, and a new concept, "wet", to teach it."""

    library: object
    ids: np.ndarray
    truth: np.ndarray

    @staticmethod
    def concept(name="wet"):
        return Concept.objects.get_or_create(name=name)[0]

    def label(self, rows, choice=Label.Choice.HAND, name="wet", truth=None):
        truth, concept = self.truth if truth is None else truth, self.concept(name)
        save(
            [
                Draft(int(self.ids[row]), concept.pk, MaskLabel(truth[row], -1), "painted", choice)
                for row in rows
            ]
        )
        Job.objects.filter(state=Job.State.WAITING).delete()

    def teach(self, name="wet", **options):
        job = begin_teaching(self.concept(name), **options)
        self.library.work()
        job.refresh_from_db()
        assert not job.error
        return job.result


@pytest.fixture
def classroom(library, landscapes):
    blobs, truth = landscapes
    photos = Photo.objects.bulk_create(
        Photo(digest=f"{n:064x}", name=f"{n}.jpg", width=4, height=3) for n in range(PHOTOS)
    )
    Feature.objects.bulk_create(
        Feature(photo=photo, name=BACKBONE.name, version=BACKBONE.version, data=blob)
        for photo, blob in zip(photos, blobs, strict=True)
    )
    ids = [photo.pk for photo in photos]
    catalogue.refresh(ids)
    for table in pipeline.tables():
        table.fill(ids)
    return Classroom(library, np.array(ids), truth)
