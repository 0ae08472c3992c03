"""Ground truth in bulk: masks and a classes file become labels, all of them or none."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from retrieval.concepts.labelling import saving
from retrieval.concepts.labelling.mask_folder import MaskFolder, Reading
from retrieval.concepts.labelling.notes import is_exported
from retrieval.concepts.labelling.saving import Change, Draft
from retrieval.concepts.masks import LARGEST_CLASSES_FILE, Classes, MaskError, read_classes
from retrieval.concepts.models import Concept, Label, PastLabel
from retrieval.concepts.query_text import Vocabulary
from retrieval.library import indexing, jobs
from retrieval.library.errors import LibraryError
from retrieval.library.folders import resolve
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Job
from retrieval.library.paths import legible
from retrieval.library.walking import Listing, walk

MOST_LABELS = 2_000_000


class ServerFolderField(forms.CharField):
    def clean(self, value: Any) -> Path:
        path = resolve(super().clean(value))
        if not os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
            raise ValidationError(f"{legible(path)} is not a folder.")
        return path


class ImportForm(forms.Form):
    """For owners only, as it names places on the server."""

    folder = ServerFolderField(
        label="Folder of photos",
        max_length=4096,
        help_text="On the server. It joins the library if it is not part of it yet.",
    )
    masks = ServerFolderField(
        label="Folder of masks",
        max_length=4096,
        help_text="Grey or palette PNGs with one class id per pixel, named like their photos.",
    )
    classes = forms.FileField(
        label="Classes file",
        help_text="A CSV with the columns “id” and “concept”. Write “other” for what is labelled "
        "but none of the concepts. An id that it does not list is unlabelled.",
    )

    def clean_masks(self) -> Path:
        masks = self.cleaned_data["masks"]
        if next(masks.rglob("*.[pP][nN][gG]"), None) is None:
            raise ValidationError(f"{legible(masks)} holds no PNG files.")
        return masks

    def clean_classes(self) -> Classes:
        try:
            classes = read_classes(self.cleaned_data["classes"].read(LARGEST_CLASSES_FILE + 1))
        except MaskError as error:
            raise ValidationError(str(error)) from error
        for name in library_names(classes.concepts).values():
            try:
                Concept(name=name).full_clean(exclude=["detector"], validate_unique=False)
            except ValidationError as error:
                raise ValidationError(f"“{name}”: {error.messages[0]}") from error
        return classes

    @transaction.atomic
    def begin(self, author: User | None = None) -> dict[str, Any]:
        """Queue the indexing and then the import. Returns the arguments that its job will have."""
        arguments = {
            "folder": str(self.cleaned_data["folder"]),
            "masks": str(self.cleaned_data["masks"]),
            "classes": [list(row) for row in self.cleaned_data["classes"].concept_of.items()],
            "author": author.pk if author else None,
        }
        indexing.begin([self.cleaned_data["folder"]])
        once_indexed.enqueue(**arguments)
        jobs.resume()
        return arguments


def library_names(names: Collection[str]) -> dict[str, str]:
    """A concept that the library knows by another name is not created a second time.

    A file that has both "road" and "sidewalk" tells them apart, and so they stay apart.
    """
    known = Vocabulary(dict(Concept.objects.values_list("name", "aliases")))
    meant = {name: known.meaning_of(name) or name for name in names}
    return {name: name if other in names else other for name, other in meant.items()}


@task(Job.Priority.LAST)
def once_indexed(run: Run, **arguments: Any) -> None:
    import_masks.enqueue(**arguments)


@task(Job.Priority.INTERACTIVE)
def import_masks(
    run: Run, folder: str, masks: str, classes: list[tuple[int, str]], author: int | None
) -> dict[str, Any]:
    if indexing.files_in([Path(folder)]).filter(status=File.Status.PENDING).exists() and (
        error := indexing.failure()
    ):
        raise LibraryError(f"Nothing was imported, as indexing stopped short: {error}")
    table = Classes(dict(classes))
    listing = walk(masks, [settings.HOME], run.beat)
    names = library_names(table.concepts)
    if listing.files and is_exported(Path(min(listing.files))):
        names = {name: name for name in names}  # Its "forest" was kept apart from foliage.
    source = MaskFolder(Path(folder), Path(masks), table, names)
    readings, failed = _read_all(source, listing, run)
    with transaction.atomic():
        lacking = set(names.values()) - set(Concept.objects.values_list("name", flat=True))
        ids = saving.concept_ids(names.values() if readings else ())
        drafts = _drafts(readings, ids)
        changes = saving.save(drafts, User.objects.filter(pk=author).first() if author else None)
    labels = sum(len(reading.labels) for reading in readings)
    return {
        "photos": len(readings),
        "labels": labels,
        **{str(change): changes[change] for change in Change},
        "corrections_kept": labels - len(drafts),
        "created": sorted(lacking & ids.keys()),
        "read_as": {name: known for name, known in names.items() if name != known},
        "failed": [{"path": legible(path), "reason": failed[path]} for path in sorted(failed)],
    }


def _read_all(
    source: MaskFolder, listing: Listing, run: Run
) -> tuple[list[Reading], dict[str, str]]:
    """One reading per photo, and by path the reason why each other file is of no use."""
    paths = [path for path in map(Path, sorted(listing.files)) if not source.is_photo(path)]
    if len(paths) * len(source.classes.concepts) > MOST_LABELS:
        raise LibraryError(
            f"Masks times concepts may be at most {MOST_LABELS:,}. Import them in parts."
        )
    readings, failed = [], dict(listing.unreadable)
    for done, path in enumerate(paths):
        if done % 100 == 0:
            run.report(0.8 * done / len(paths))
        try:
            readings.append(source.read(path))
        except MaskError as error:
            failed[str(path)] = str(error)
    by_photo: dict[int, Reading] = {}
    for reading in sorted(readings, key=lambda each: each.target.likeness, reverse=True):
        first = by_photo.setdefault(reading.target.photo_id, reading)
        if first is not reading and not first.agrees_with(reading):
            failed[str(reading.mask)] = f"Its photo already has the mask {legible(first.mask)}."
    return list(by_photo.values()), failed


def _drafts(readings: Iterable[Reading], concept_ids: dict[str, int]) -> list[Draft]:
    """Importing the same masks again must not undo what was corrected since.

    An export is different: it is imported in order to get back to what it holds.
    """
    earlier = PastLabel.objects.filter(method=Label.Method.IMPORTED)
    corrected = {
        (photo_id, concept_id, bytes(patches))
        for photo_id, concept_id, patches in earlier.exclude(
            label__method=Label.Method.IMPORTED
        ).values_list("label__photo", "label__concept", "patches")
    }
    drafts = []
    for reading in readings:
        for name, label in reading.labels.items():
            ids = reading.target.photo_id, concept_ids[name]
            if name in reading.choices or (*ids, label.patches.tobytes()) not in corrected:
                choice = reading.choices.get(name, Label.Choice.BULK)
                drafts.append(Draft(*ids, label, Label.Method.IMPORTED, choice))
    return drafts


def summary(report: dict[str, Any]) -> Iterator[str]:
    """What `import_masks` returned, in words."""
    yield (
        "{labels:,} labels on {photos:,} photos: {added:,} added, {replaced:,} replaced, "
        "{unchanged:,} unchanged. Files that could not be used: {0:,}."
    ).format(len(report["failed"]), **report)
    if report["corrections_kept"]:
        yield f"Corrections that were kept in place of these masks: {report['corrections_kept']:,}."
    for name, known in report["read_as"].items():
        yield f"“{name}” was read as “{known}”."
    if report["created"]:
        yield f"New concepts, searchable once taught: {', '.join(report['created'])}."
