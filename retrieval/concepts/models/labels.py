"""Ground truth. Only `labelling.saving` writes it, and keeps the history and the revisions."""

from typing import Any
from uuid import uuid4

import numpy as np
from django.conf import settings
from django.db import models
from django.db.models.deletion import Collector
from django.utils import timezone

from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, UNKNOWN
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models.concepts import Concept
from retrieval.library.models import Photo


class LabelRevision(models.Model):
    """A token that changes whenever one of a concept's labels does, for caches to go by."""

    concept = models.OneToOneField(Concept, models.CASCADE, primary_key=True, related_name="+")
    token = models.UUIDField(default=uuid4)

    def __str__(self) -> str:
        return str(self.token)


def cascade_and_revise(collector: Collector, field: Any, labels: Any, using: str) -> None:
    """The library deletes photos without knowing of labels, so the revisions are renewed here."""
    models.CASCADE(collector, field, labels, using)
    token: Any = LabelRevision._meta.get_field("token")
    revisions: Any = LabelRevision.objects.all()
    collector.add_field_update(token, uuid4(), revisions)


class LabelState(models.Model):
    """What somebody said of one concept on one photo."""

    class Presence(models.IntegerChoices):
        PRESENT = POSITIVE
        ABSENT = NEGATIVE
        NOT_KNOWN = UNKNOWN, "Not known"

    class Method(models.TextChoices):
        PAINTED = "painted"
        IMPORTED = "imported"
        ACCEPTED = "accepted", "Pre-fill accepted"
        GENERATED = "generated"

    patches = models.BinaryField(max_length=PATCHES)  # As int8; see `grid`.
    presence = models.SmallIntegerField(choices=Presence)
    method = models.CharField("how it was made", max_length=10, choices=Method)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    saved_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(default=1)

    class Meta:
        abstract = True

    @property
    def content(self) -> MaskLabel:
        return MaskLabel(np.frombuffer(self.patches, np.int8), self.presence)


class Label(LabelState):
    class Choice(models.TextChoices):
        BULK = "bulk", "Bulk import"
        RANDOM = "random", "Random sample"
        HAND = "hand", "Hand-picked"
        HARD = "hard", "Picked as hard"

    REPRESENTATIVE = (Choice.BULK, Choice.RANDOM)

    photo = models.ForeignKey(Photo, cascade_and_revise, related_name="labels")
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="labels", db_index=False)
    choice = models.CharField("how the photo was chosen", max_length=10, choices=Choice)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["concept", "photo"], name="one_label")]
        # One for each way in which the admin lists them, newest first.
        indexes = [
            models.Index(fields=[*narrowed_by, "saved_at", "id"])
            for narrowed_by in ([], ["concept"], ["method"], ["choice"], ["author"])
        ]

    def __str__(self) -> str:
        return f"{self.concept} on {self.photo}"

    @property
    def representative(self) -> bool:
        return self.choice in self.REPRESENTATIVE


class PastLabel(LabelState):
    """A version that has been replaced."""

    label = models.ForeignKey(Label, models.CASCADE, related_name="history", db_index=False)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["label", "version"], name="one_version")]

    def __str__(self) -> str:
        return f"version {self.version} of {self.label}"
