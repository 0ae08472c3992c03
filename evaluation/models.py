"""Studies. Whatever people have answered protects the rows that it is about from deletion."""

import secrets
from collections.abc import Iterable

import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone
from numpy.typing import ArrayLike, NDArray

from retrieval.library.errors import LibraryError
from retrieval.library.models import Job, Photo
from retrieval.library.paths import PathField
from retrieval.similarity.categories import CATEGORY_CHOICES
from retrieval.similarity.measures import Measure

_ID = np.dtype("<u4")


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Truth(models.TextChoices):
        JUDGES = "judges", "Judges tick the similar results"
        FOLDERS = "folders", "Photos in the same folder are similar"
        QRELS = "qrels", "A TREC qrels file"

    name = models.CharField(max_length=100)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    folder = PathField(null=True)
    seed = models.PositiveIntegerField(default=1)
    query_count = models.PositiveIntegerField(default=50)
    chosen = models.JSONField(default=list, blank=True)  # Photo ids, in place of random queries.
    k = models.PositiveSmallIntegerField(default=30)
    ratings = models.PositiveSmallIntegerField(default=15)
    truth = models.CharField(max_length=10, choices=Truth, default=Truth.JUDGES)
    revision = models.PositiveIntegerField(default=1)  # Rises with each change that needs a search.
    prepared_revision = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("evaluation:study", args=[self.pk])

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def is_prepared(self) -> bool:
        return self.prepared_revision == self.revision

    @property
    def is_judged(self) -> bool:
        """Otherwise its ground truth is complete: what it does not list is not relevant."""
        return self.truth == self.Truth.JUDGES

    @property
    def lists(self) -> models.QuerySet["ResultList"]:
        return ResultList.objects.filter(query__study=self).defer("deeper")

    @property
    def trials(self) -> models.QuerySet["Trial"]:
        return Trial.objects.filter(participant__study=self)

    @property
    def judgements(self) -> models.QuerySet["Judgement"]:
        # Not a join, which would keep SQLite from counting them in the order of their index.
        return Judgement.objects.filter(query__in=self.queries.all())

    def require_prepared(self) -> None:
        if not self.is_prepared:
            raise LibraryError("The study’s result lists are not ready yet.")

    def pictures_of(self, photo_ids: list[int]) -> list["Picture"]:
        rows = self.pictures.filter(photo__in=photo_ids).select_related("photo")
        by_photo = {picture.photo_id: picture for picture in rows}
        return [by_photo[photo] for photo in photo_ids]


class Collection(models.Model):
    """The long lists of a study, apart from the row that every request reads."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    packed_photos = models.BinaryField(default=b"")  # As JSON, a million are slow to read.
    qrels = models.JSONField(default=dict)  # {query photo id: relevant photo ids}

    def __str__(self) -> str:
        return f"The photos of {self.study}"

    @property
    def photos(self) -> list[int]:
        """Shuffled ids. A subset is a prefix, so subsets nest."""
        return np.frombuffer(self.packed_photos, _ID).tolist()

    @photos.setter
    def photos(self, ids: ArrayLike) -> None:
        self.packed_photos = np.array(ids, _ID).tobytes()

    def without(self, photos: Iterable[int]) -> NDArray[np.integer]:
        ids = np.frombuffer(self.packed_photos, _ID)
        return ids[~np.isin(ids, np.fromiter(photos, _ID))]

    def in_subset(self, size: int, photos: Iterable[int]) -> set[int]:
        subset, ids = np.frombuffer(self.packed_photos, _ID)[:size], np.fromiter(photos, _ID)
        return set(subset[np.isin(subset, ids)].tolist())


class Condition(models.Model):
    """One way to search. A fitted one joins a study later, and is judged but never rated."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    name = models.CharField(max_length=200)
    measure_name = models.CharField(max_length=100)
    measure = models.JSONField()  # A copy, so that editing a saved measure changes no study.
    by_category = models.BooleanField(default=False)
    size = models.PositiveIntegerField(null=True, blank=True)  # None is the whole collection.
    searched = models.PositiveIntegerField(default=0)
    fitted_from = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    training = models.JSONField(default=list, blank=True)  # The queries it was fitted on.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def wording(self) -> str:
        return Measure.from_json(self.measure).wording


class Query(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="queries")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="+")
    category = models.CharField(max_length=20, choices=CATEGORY_CHOICES, blank=True)
    relevant = models.JSONField(null=True, blank=True)  # All ids, where folders or qrels say.

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "queries"
        constraints = [models.UniqueConstraint(fields=["study", "photo"], name="one_query")]

    def __str__(self) -> str:
        return self.photo.name

    def get_absolute_url(self) -> str:
        return reverse("evaluation:query", args=[self.study_id, self.pk])


class ResultList(models.Model):
    condition = models.ForeignKey(Condition, models.CASCADE, related_name="lists")
    query = models.ForeignKey(Query, models.CASCADE, related_name="lists")
    photos = models.JSONField()  # The k ids that people see, frozen when the study opens.
    deeper = models.JSONField(default=list)  # Those after them, down to the standard form's K.
    relevant_count = models.PositiveIntegerField(default=0)  # In the condition's subset.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["condition", "query"], name="one_list")]

    def __str__(self) -> str:
        return f"{self.query} by {self.condition}"


class Picture(models.Model):
    """A photo that the study shows. Invited people see it only once the owner has approved it."""

    class State(models.TextChoices):
        NEW = "new"
        APPROVED = "approved"
        EXCLUDED = "excluded"

    study = models.ForeignKey(Study, models.CASCADE, related_name="pictures")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.NEW)
    batch = models.PositiveIntegerField()  # Rises each time pictures are added.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "photo"], name="one_picture")]

    def __str__(self) -> str:
        return self.photo.name


def _token() -> str:
    return secrets.token_hex(16)


class Invitation(models.Model):
    """Known by the hash of its token, which `survey.invitations` makes from `salt`."""

    class Kind(models.TextChoices):
        SURVEY = "survey", "Survey"
        JUDGING = "judging", "Judging"

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    kind = models.CharField(max_length=10, choices=Kind)
    note = models.CharField(max_length=100, blank=True)  # Whom it is for.
    salt = models.CharField(max_length=32, default=_token)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} invitation to {self.study}"

    @property
    def is_valid(self) -> bool:
        return not self.revoked and (self.expires_at is None or timezone.now() < self.expires_at)


class Participant(models.Model):
    """One browser, known by the hash of a random cookie; or one user who judges in the admin."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    key = models.CharField(max_length=64)
    joined_at = models.DateTimeField(auto_now_add=True)
    minute_began = models.DateTimeField(default=timezone.now)
    posts = models.PositiveSmallIntegerField(default=0)  # Since `minute_began`.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_participant")]

    def __str__(self) -> str:
        return f"Participant {self.pk}"


class Trial(models.Model):
    """One result list put before one participant. Answered without a grade, it was skipped."""

    participant = models.ForeignKey(Participant, models.PROTECT, related_name="trials")
    position = models.PositiveIntegerField()
    results = models.ForeignKey(ResultList, models.PROTECT, related_name="trials")
    grade = models.PositiveSmallIntegerField(null=True, blank=True)
    answered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="one_trial")
        ]

    def __str__(self) -> str:
        return f"{self.participant} on {self.results}"


class Judgement(models.Model):
    judge = models.ForeignKey(Participant, models.PROTECT, related_name="judgements")
    query = models.ForeignKey(Query, models.PROTECT, related_name="judgements")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="+")
    relevant = models.BooleanField()
    judged_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "query", "photo"], name="one_judgement")
        ]
        indexes = [models.Index(fields=["query", "photo", "relevant"], name="tallies")]

    def __str__(self) -> str:
        return f"{self.judge} on {self.photo} for {self.query}"
