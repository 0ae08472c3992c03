"""From pressing Teach to searching the whole library, on one core."""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.photos import collection
from benchmarks.result import Result

PHOTOS = 10_000
MORE_PHOTOS = 40_000
PASSES = 300


def teach() -> Result:
    """Against 300 passes of the backbone."""
    return Result("teach", *_measure_apart(PHOTOS), "s")


def growth() -> Result:
    """The time per photo at 40,000 photos, against that at 10,000."""
    large, small = (1000 * _measure_apart(size)[0] / size for size in (MORE_PHOTOS, PHOTOS))
    return Result("teach-growth", large, small, "ms per photo")


def _measure_apart(size: int) -> tuple[float, float]:
    """In a process of its own, which has Django on a scratch home and one thread."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {
            "TESSERA_HOME": home,
            "DJANGO_SETTINGS_MODULE": "cbir_site.settings",
            "TESSERA_WORKERS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, "-m", "benchmarks.teaching", str(size)]
        answer = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    teaching, passes = map(float, answer.stdout.split())
    return teaching, passes


def _measure(size: int) -> tuple[float, float]:
    """The passes' own features, repeated, make the library, and 20 photos are labelled."""
    import django

    django.setup()
    from retrieval.concepts.labelling.saving import save_masks
    from retrieval.concepts.masks import mask_labels, read_classes, read_mask
    from retrieval.concepts.models import Concept, Label
    from retrieval.concepts.query_form import QueryForm
    from retrieval.concepts.search import run_query
    from retrieval.concepts.teaching.tasks import begin_teaching
    from retrieval.library import catalogue, home, jobs, pipeline
    from retrieval.library.backbone import BACKBONE, backbone
    from retrieval.library.commands import validated
    from retrieval.library.models import Feature, Job, Photo
    from retrieval.vision.decoding import decode

    home.prepare()
    files = sorted(collection("siftflow/images").iterdir())[::7][:PASSES]
    images = []
    for path in files:
        with path.open("rb") as file:
            images.append(decode(file).image)
    backbone().extract(images[0])
    start = time.perf_counter()
    blobs = [BACKBONE.extract(image) for image in images]
    passes = time.perf_counter() - start

    photos = Photo.objects.bulk_create(
        Photo(digest=f"{number:064x}", name=str(number)) for number in range(size)
    )
    Feature.objects.bulk_create(
        Feature(photo=photo, name=BACKBONE.name, version=BACKBONE.version, data=blobs[n % PASSES])
        for n, photo in enumerate(photos)
    )
    catalogue.refresh(photo.pk for photo in photos)
    for table in pipeline.tables():
        table.fill(table.lacking())
    classes = read_classes(collection("siftflow/classes.csv").read_bytes())
    masks = {
        photo.pk: read_mask(collection(f"siftflow/masks/{path.stem}.png"))
        for photo, path in list(zip(photos, files, strict=False))[:: PASSES // 20]
    }
    labels = {pk: {"walls": mask_labels(mask, classes)["buildings"]} for pk, mask in masks.items()}
    save_masks(labels, Label.Method.IMPORTED)
    Job.objects.all().delete()

    start = time.perf_counter()
    begin_teaching(Concept.objects.get(name="walls"))
    jobs.drain("benchmark")
    outcome = run_query(validated(QueryForm, {"q": "walls 30-60"}).to_query())
    assert outcome.searched == size
    return time.perf_counter() - start, passes


BENCHMARKS = {"teach": teach, "teach-growth": growth}

if __name__ == "__main__":
    print(*_measure(int(sys.argv[1])))
