from pathlib import PurePath

from django.db import models

from retrieval.library.address import url_of
from retrieval.library.paths import PathField, legible


class Folder(models.Model):
    """A tree of files that is scanned for photos. Folders never overlap."""

    class Kind(models.TextChoices):
        ORIGINALS = "originals"
        UPLOADS = "uploads"
        DEMO = "demo"

    path = PathField(unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ORIGINALS)
    offline = models.BooleanField(default=False)
    problem = models.TextField(blank=True)
    mounts = models.JSONField(default=list, blank=True)  # Drives seen below it; see `scanning`.
    scanned_at = models.DateTimeField(null=True, blank=True)
    next_scan_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return legible(self.path) if self.kind == self.Kind.ORIGINALS else self.get_kind_display()

    def outlook(self) -> str:
        """What becomes of its photos while it is offline. After a restore none has been read."""
        if unread := self.files.filter(status=File.Status.PENDING).count():
            return f"Files that cannot be searched until it is back: {unread:,}."
        return "Its photos stay searchable."


class Photo(models.Model):
    """One picture, however many files hold it. Its id is its row in the column index."""

    class Origin(models.IntegerChoices):
        FILE = 1
        GENERATED = 2
        RECORD = 3, "Imported record"

    digest = models.CharField(max_length=64, unique=True, editable=False)
    origin = models.PositiveSmallIntegerField(choices=Origin, default=Origin.FILE)
    listed = models.BooleanField(default=True, help_text="Off once its last file is gone.")
    name = models.TextField()
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    taken = models.DateTimeField(null=True, blank=True, help_text="As the camera's clock had it.")
    camera = models.TextField(blank=True)
    latitude = models.FloatField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
    title = models.TextField(blank=True)
    keywords = models.JSONField(default=list, blank=True)
    comments = models.JSONField(default=list, blank=True)
    link = models.TextField(blank=True)
    words = models.TextField(blank=True, editable=False)  # See `keywords.searchable`.

    class Meta:
        indexes = [  # For the admin's filters.
            models.Index(fields=["origin"]),
            models.Index(fields=["id"], condition=models.Q(listed=False), name="unlisted_photos"),
        ]

    def __str__(self) -> str:
        return self.title or self.name

    def get_absolute_url(self) -> str:
        return url_of("photo", self.pk)

    @property
    def thumbnail_url(self) -> str:
        return url_of("library:thumbnail", self.digest)

    @property
    def preview_url(self) -> str:
        return url_of("library:preview", self.digest)


class File(models.Model):
    """A path at which a scan found something that may be a photo."""

    class Status(models.TextChoices):
        PENDING = "pending"
        READY = "ready"
        FAILED = "failed"
        UNSUPPORTED = "unsupported"
        MISSING = "missing"

    folder = models.ForeignKey(Folder, models.CASCADE, related_name="files", db_index=False)
    path = PathField(unique=True)
    size = models.BigIntegerField()
    modified_ns = models.BigIntegerField()
    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    reason = models.TextField(blank=True)
    digest = models.CharField(max_length=64, blank=True, db_index=True)  # SHA-256 of its bytes.
    photo = models.ForeignKey(
        Photo, models.SET_NULL, null=True, blank=True, related_name="files", db_index=False
    )
    read_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["status"]),
            models.Index(fields=["folder", "status"]),
            # Or SQLite would look for a photo's ready files among all that are ready.
            models.Index(fields=["photo", "status"]),
        ]

    def __str__(self) -> str:
        return legible(self.path)

    @property
    def name(self) -> str:
        return legible(PurePath(self.path).name)


class Feature(models.Model):
    """What one version of one extractor made of a photo."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="features", db_index=False)
    name = models.CharField(max_length=20)
    version = models.CharField(max_length=60)
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["photo", "name", "version"], name="one_feature")
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.version} of photo {self.photo_id}"


class Job(models.Model):
    """A piece of background work. See `jobs`."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Priority(models.IntegerChoices):
        INTERACTIVE = 0  # Somebody is waiting for it.
        PLANNING = 1  # From here on it is indexing, which can be paused.
        BULK = 2
        LAST = 3  # Starts only when no other indexing is left.

    ACTIVE = (State.WAITING, State.RUNNING)

    task = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    priority = models.PositiveSmallIntegerField(choices=Priority)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    holder = models.CharField(max_length=100, blank=True)
    progress = models.FloatField(default=0)
    result = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "priority", "id"]), models.Index(fields=["task"])]

    def __str__(self) -> str:
        return f"{self.task} ({self.state})"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
