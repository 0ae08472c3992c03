"""The demo collection: generated landscapes, with the labels that they were drawn from."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from retrieval.concepts.built_in import CONCEPTS
from retrieval.concepts.labelling.saving import save_masks
from retrieval.concepts.masks import region_label
from retrieval.concepts.models import Label
from retrieval.library.extraction import ingest
from retrieval.library.folders import own_folder
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Folder, Job, Photo
from retrieval.library.paths import write_atomically
from retrieval.library.scanning import note_files

SIZE = 200
_BATCH = 10


def add_demo() -> None:
    folder = own_folder(Folder.Kind.DEMO)
    labelled = Label.objects.filter(photo__files__folder=folder).values("photo").distinct()
    if labelled.count() < SIZE:
        for first in range(0, SIZE, _BATCH):
            generate.enqueue(seeds=list(range(first, first + _BATCH)))


@task(Job.Priority.BULK)
def generate(run: Run, seeds: list[int]) -> None:
    if folder := Folder.objects.filter(kind=Folder.Kind.DEMO).first():  # Unless removed meanwhile.
        add_landscapes(folder, seeds, run.beat)


def add_landscapes(folder: Folder, seeds: Iterable[int], beat: Callable[[], None]) -> None:
    from retrieval.vision.landscapes import landscape

    labels = {}
    for seed in seeds:
        scene, content = landscape(seed), io.BytesIO()
        scene.image.save(content, "JPEG", quality=90)
        path = Path(folder.path, f"{seed:03} {scene.title}.jpg")
        write_atomically(path, content.getvalue())
        note_files(folder, {str(path): (path.stat().st_size, path.stat().st_mtime_ns)})
        absent = np.zeros(scene.image.size[::-1], bool)
        labels[str(path)] = {
            name: region_label(scene.regions.get(name, absent)) for name in CONCEPTS
        }
    files = File.objects.filter(path__in=labels)
    ingest(list(files.values_list("pk", flat=True)), beat)
    photos = files.filter(photo__origin=Photo.Origin.GENERATED).values_list("photo", "path")
    save_masks({photo: labels[path] for photo, path in photos}, Label.Method.GENERATED)
