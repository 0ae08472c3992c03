"""From draft to open to closed, and the owner's say over what is shown."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evaluation.models import Picture, Study
from evaluation.studies.preparing import remaining_photos, request_preparation
from retrieval.library.errors import LibraryError
from retrieval.library.pictures import keep_viewable


def lock(study: Study) -> None:
    """Hold off other changes until the transaction ends, and read what the last one left."""
    Study.objects.filter(pk=study.pk).update(revision=F("revision"))
    study.refresh_from_db()


@transaction.atomic
def open_study(study: Study, previewed_revision: int) -> None:
    """Freeze the very lists that the owner has previewed."""
    lock(study)
    if not study.is_draft:
        return
    if not (study.is_prepared and study.revision == previewed_revision):
        raise LibraryError("The study has changed since this preview. Look at it again.")
    study.collection.photos = remaining_photos(study)
    study.collection.save()
    study.pictures.filter(state=Picture.State.EXCLUDED).delete()
    approve(study, max(study.pictures.values_list("batch", flat=True)))
    study.state, study.opened_at = Study.State.OPEN, timezone.now()
    study.save()


def approve(study: Study, previewed_batch: int) -> None:
    new = study.pictures.filter(state=Picture.State.NEW, batch__lte=previewed_batch)
    photos = list(new.values_list("photo", flat=True))
    new.update(state=Picture.State.APPROVED)
    keep_viewable(photos)


def set_open(study: Study, is_open: bool) -> None:
    """Close a study, or open it again with the same lists."""
    started = Study.objects.filter(pk=study.pk).exclude(state=Study.State.DRAFT)
    started.update(state=Study.State.OPEN if is_open else Study.State.CLOSED)


@transaction.atomic
def set_excluded(study: Study, pictures: Collection[int], excluded: bool) -> None:
    """A draft searches again without them. Frozen lists stay, but are no longer handed out."""
    lock(study)
    restored = Picture.State.NEW if study.is_draft else Picture.State.APPROVED
    rows = study.pictures.filter(pk__in=pictures)
    if excluded:
        rows.update(state=Picture.State.EXCLUDED)
    else:
        rows.filter(state=Picture.State.EXCLUDED).update(state=restored)
    if study.is_draft:
        request_preparation(study)


def categories_are_fixed(study: Study) -> bool:
    """They are once frozen lists depend on them."""
    return not study.is_draft and study.conditions.filter(by_category=True).exists()


@transaction.atomic
def set_categories(study: Study, categories: Mapping[int, str]) -> None:
    lock(study)
    if categories_are_fixed(study):
        raise LibraryError("The categories have decided this study's results, so they stay.")
    for query, category in categories.items():
        study.queries.filter(pk=query).update(category=category)
    if study.is_draft:
        request_preparation(study)


def has_answers(study: Study) -> bool:
    return study.trials.exclude(grade=None).exists() or study.judgements.exists()


@transaction.atomic
def delete_study(study: Study) -> None:
    lock(study)
    study.trials.filter(grade=None).delete()
    if has_answers(study):
        raise LibraryError(
            "People have answered in this study, so it can be closed but not deleted."
        )
    study.delete()
