from functools import cached_property

from django.db import models

from retrieval.concepts import built_in as shipped
from retrieval.concepts.prediction.calibration import Calibration
from retrieval.library.models import Photo
from retrieval.vision import features


class Detector(models.Model):
    """One way of finding a concept: the shipped one, or the outcome of one teaching.

    A row never changes. `Concept.detector` says which one searches use.
    """

    concept = models.ForeignKey("Concept", models.CASCADE, related_name="detectors")
    built_in = models.CharField(
        max_length=40, blank=True, help_text="The shipped detector that this is or builds on."
    )
    weights = models.BinaryField(default=b"")  # A `Network`; empty for a shipped detector.
    digest = models.CharField(max_length=16, blank=True, editable=False)  # Of the weights.
    feature_version = models.CharField(max_length=60, blank=True)
    report = models.JSONField(default=dict, blank=True, help_text="What its teaching measured.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Taught detector {self.pk}" if self.taught else "Built-in detector"

    @property
    def taught(self) -> bool:
        return bool(self.digest)

    @property
    def kind(self) -> str:
        if not self.taught:
            return "built-in"
        return "built-in, improved" if self.built_in else "taught"

    @property
    def outdated(self) -> bool:
        """Whether it reads features that new photos no longer get."""
        return self.taught and self.feature_version != features.VERSION

    @property
    def has_presence(self) -> bool:
        """Whether "no X" and a bare "X" are about presence, and not about whole patches."""
        return self.built_in in shipped.FIGURES

    @cached_property
    def calibration(self) -> Calibration:
        """Where prediction starts, before it adapts to the library's own labels."""
        if self.built_in:
            return Calibration.from_bytes(shipped.load().calibrations[self.built_in])
        return Calibration.untested()


class TrainingPhoto(models.Model):
    """A photo that a detector was taught on, and its detection when left out in its turn."""

    detector = models.ForeignKey(Detector, models.CASCADE, related_name="training_photos")
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    out_of_fold = models.BinaryField()  # float32: 100 patch probabilities, then presence.

    def __str__(self) -> str:
        return f"Photo {self.photo_id} in the teaching of detector {self.detector_id}"
