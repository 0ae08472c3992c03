from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.core import files
from django.core.management.base import CommandParser
from django.db.models import Q

from retrieval.concepts.labelling.importing import ImportForm, import_masks, summary
from retrieval.library import indexing
from retrieval.library.backbone import fetch_model
from retrieval.library.commands import TesseraCommand, validated
from retrieval.library.folders import resolve
from retrieval.library.models import File, Job
from retrieval.library.supervisor import wait_for, work_until


class Command(TesseraCommand):
    help = "Label the photos of a folder from segmentation masks, indexing them first if need be."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", help="the photos")
        parser.add_argument("--masks", metavar="FOLDER", required=True, help="PNGs of class ids")
        parser.add_argument("--classes", metavar="FILE", required=True, help="CSV: id, concept")

    def run(self, **options: Any) -> dict[str, Any]:
        with resolve(options["classes"]).open("rb") as classes:
            form = validated(ImportForm, options, files={"classes": files.File(classes)})
        fetch_model()
        arguments = form.begin()
        work_until(partial(_progress, form.cleaned_data["folder"]), "Importing")
        return wait_for(import_masks.jobs.filter(arguments=arguments)[0], "Importing").result

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        for failure in answer["failed"]:
            yield f"{failure['path']}: {failure['reason']}"
        yield from summary(answer)


def _progress(folder: Path) -> float | None:
    """Reading the photos counts for one half, and the masks for the other."""
    stages = Q(priority__gt=Job.Priority.INTERACTIVE) | Q(task=import_masks.name)
    job = Job.objects.filter(stages, state__in=Job.ACTIVE).order_by("priority").first()
    if job is None:
        return None
    photos = indexing.files_in([folder])
    read = photos.exclude(status=File.Status.PENDING).count() / max(photos.count(), 1)
    return (read + (job.progress if job.task == import_masks.name else 0)) / 2
