"""New features, after an upgrade, for photos whose originals are offline or deleted."""

import io

from django.db.models import Exists, OuterRef

from retrieval.batches import batched
from retrieval.library import pictures, pipeline
from retrieval.library.jobs import Run, task
from retrieval.library.models import Feature, File, Job, Photo
from retrieval.library.pipeline import Extractor

_BATCH = 32


def begin(extractor: Extractor) -> None:
    if not extractor.thumbnail_will_do:
        return
    same_photo = {"photo": OuterRef("photo")}
    readable = File.objects.filter(**same_photo, status=File.Status.READY, folder__offline=False)
    stranded = extractor.outdated.filter(
        ~Exists(extractor.stored.filter(**same_photo)), ~Exists(readable)
    )
    ids = sorted(set(stranded.values_list("photo", flat=True)))
    renew.enqueue_many({"name": extractor.name, "photos": some} for some in batched(ids, _BATCH))


@task(Job.Priority.BULK)
def renew(run: Run, name: str, photos: list[int]) -> None:
    from PIL import Image

    [extractor] = (each for each in pipeline.extractors() if each.name == name)
    features = {
        photo: extractor.extract(Image.open(io.BytesIO(thumbnail)).convert("RGB"))
        for photo, digest in Photo.objects.filter(pk__in=photos).values_list("pk", "digest")
        if (thumbnail := pictures.thumbnail(digest))
    }
    Feature.objects.bulk_create(
        (
            Feature(photo_id=photo, name=name, version=extractor.version, data=data)
            for photo, data in features.items()
        ),
        ignore_conflicts=True,
    )
    for table in pipeline.tables():
        if table.source == extractor:
            table.fill(list(features))
