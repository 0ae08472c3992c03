"""Every write to a label passes here, so that history and revisions cannot be forgotten."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from retrieval.batches import batched
from retrieval.concepts.grid import NEGATIVE, PATCHES
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Label, LabelRevision, PastLabel
from retrieval.library.errors import LibraryError
from retrieval.library.models import Photo
from retrieval.library.pictures import keep_viewable

_BATCH = 500
_STATE = ("patches", "presence", "method", "author_id", "saved_at", "version")


@dataclass(frozen=True)
class Draft:
    """A label to be saved.

    `replaces` is the version that its maker saw, 0 if there was none. None replaces any.
    """

    photo_id: int
    concept_id: int
    content: MaskLabel
    method: str
    choice: str
    replaces: int | None = None


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"


class ConflictError(LibraryError):
    """Somebody else saved the label since its maker saw it."""

    def __init__(self, current: Label) -> None:
        self.current = current
        super().__init__(
            f"{current.author or 'An import'} saved “{current.concept}” on this photo while you "
            "were working on it, so nothing of yours was saved."
        )


def save_masks(labels: Mapping[int, Mapping[str, MaskLabel]], method: str) -> Counter[Change]:
    """Save a whole collection's labels, given by photo id and concept name."""
    with transaction.atomic():
        ids = concept_ids({name for by_name in labels.values() for name in by_name})
        return save(
            [
                Draft(photo_id, ids[name], content, method, Label.Choice.BULK)
                for photo_id, by_name in labels.items()
                for name, content in by_name.items()
            ]
        )


@transaction.atomic
def save_absent(concept: Concept, photo_ids: Collection[int], author: User) -> int:
    """Say that photos do not show a concept at all, unless they have a label. Says how many."""
    _revise([concept.pk])
    unlabelled = Photo.objects.filter(pk__in=photo_ids).exclude(labels__concept=concept)
    nothing = MaskLabel(np.full(PATCHES, NEGATIVE, np.int8), NEGATIVE)
    drafts = [
        Draft(pk, concept.pk, nothing, Label.Method.PAINTED, Label.Choice.HAND)
        for pk in unlabelled.values_list("pk", flat=True)
    ]
    return save(drafts, author)[Change.ADDED]


def concept_ids(names: Iterable[str]) -> dict[str, int]:
    """Concepts that the library lacks are created."""
    return {name: Concept.objects.get_or_create(name=name)[0].pk for name in sorted(names)}


@transaction.atomic
def save(drafts: Sequence[Draft], author: User | None = None) -> Counter[Change]:
    """Save all of them or, on a `ConflictError`, none. No two may be for the same label."""
    _revise({draft.concept_id for draft in drafts})
    changes: Counter[Change] = Counter()
    for batch in batched(drafts, _BATCH):
        changes += _save_batch(batch, author)
    keep_viewable(sorted({d.photo_id for d in drafts if d.method != Label.Method.GENERATED}))
    return changes


def _save_batch(drafts: Sequence[Draft], author: User | None) -> Counter[Change]:
    stored = Label.objects.filter(
        photo__in={draft.photo_id for draft in drafts},
        concept__in={draft.concept_id for draft in drafts},
    )
    current = {(label.photo_id, label.concept_id): label for label in stored}
    changes: Counter[Change] = Counter()
    written, replaced = [], []
    for draft in drafts:
        old = current.get((draft.photo_id, draft.concept_id))
        new = _label(draft, author)
        if old is None:
            changes[Change.ADDED] += 1
        elif draft.replaces not in (None, old.version):
            raise ConflictError(old)
        else:
            # Looking at a photo again does not change how it came to be labelled, unless a fair
            # sample has now drawn it.
            if old.representative or not new.representative:
                new.choice = old.choice
            same = (bytes(old.patches), old.presence) == (new.patches, new.presence)
            if same and new.choice == old.choice:
                changes[Change.UNCHANGED] += 1
                continue
            changes[Change.REPLACED] += 1
            new.version = old.version + 1
            replaced.append(PastLabel(label=old, **{name: getattr(old, name) for name in _STATE}))
        written.append(new)
    PastLabel.objects.bulk_create(replaced)
    Label.objects.bulk_create(
        written,
        update_conflicts=True,
        unique_fields=["concept", "photo"],
        update_fields=[*_STATE, "choice"],
    )
    return changes


def _label(draft: Draft, author: User | None) -> Label:
    return Label(
        photo_id=draft.photo_id,
        concept_id=draft.concept_id,
        patches=draft.content.patches.astype("int8").tobytes(),
        presence=draft.content.presence,
        method=draft.method,
        choice=draft.choice,
        author=author,
        saved_at=timezone.now(),
    )


def restore(labels: Iterable[Label], author: User | None) -> int:
    """Bring back the previous version of those that have one, as a new version. Says how many."""
    drafts = [
        Draft(each.photo_id, each.concept_id, past.content, past.method, each.choice, each.version)
        for each in labels
        if (past := each.history.first())
    ]
    save(drafts, author)
    return len(drafts)


@transaction.atomic
def delete(labels: QuerySet[Label]) -> None:
    _revise(set(labels.order_by().values_list("concept", flat=True).distinct()))
    labels.delete()


def _revise(concepts: Collection[int]) -> None:
    """Done first: on PostgreSQL the rows' locks then make writers of a concept take turns."""
    LabelRevision.objects.bulk_create(
        [LabelRevision(concept_id=concept) for concept in sorted(concepts)],
        update_conflicts=True,
        unique_fields=["concept"],
        update_fields=["token"],
    )
