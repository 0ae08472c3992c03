from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse

from retrieval.concepts.masks import AND, DOUBT, OTHER, plain
from retrieval.concepts.models.detectors import Detector
from retrieval.concepts.query_text import can_name_a_concept
from retrieval.spreadsheets import FORMULA_STARTS


class Concept(models.Model):
    """Something that patches can show. It can be searched for once it has a detector."""

    name = models.CharField(max_length=40, unique=True)
    aliases = models.JSONField("other names", default=list, blank=True)
    detector = models.OneToOneField(
        "Detector", models.SET_NULL, null=True, editable=False, related_name="+"
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("concepts:concept", args=[self.pk])

    @property
    def weeding_url(self) -> str:
        """The page that picks photos, narrowed to those in which the detector finds it."""
        query = {"concept": self.name, "showing": f"{self.name} > 10"}
        return reverse("admin:label_pick", query=query)

    @property
    def has_presence(self) -> bool:
        return self.detector is not None and self.detector.has_presence

    @property
    def shipped_detector(self) -> Detector | None:
        return self.detectors.filter(digest="").first()

    def clean(self) -> None:
        if not isinstance(self.aliases, list) or not all(isinstance(a, str) for a in self.aliases):
            raise ValidationError({"aliases": 'Give a list of words, such as ["ice", "frost"].'})
        self.name, *self.aliases = map(plain, [self.name, *self.aliases])
        if self.name.startswith(FORMULA_STARTS):
            raise ValidationError({"name": "A spreadsheet would take this name for a formula."})
        if self.name == OTHER or AND in self.name or self.name.endswith(DOUBT):
            reserved = f"“{OTHER}”, “{AND}” and a final “{DOUBT}”"
            raise ValidationError({"name": f"Classes files need {reserved}. Choose another name."})
        for field, word in [("name", self.name), *(("aliases", word) for word in self.aliases)]:
            if word and not can_name_a_concept(word):
                raise ValidationError(
                    {field: f"In a query “{word}” would mean something else. Choose another name."}
                )
