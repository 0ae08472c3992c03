from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from retrieval.library.models import Photo
from retrieval.similarity.categories import CATEGORY_CHOICES
from retrieval.similarity.measures import BUILT_IN, Measure


def not_built_in(name: str) -> None:
    if name.casefold() in BUILT_IN:
        raise ValidationError(f"“{name}” is a built-in measure. Choose another name.")


def is_measure(definition: object) -> None:
    try:
        Measure.from_json(definition)
    except ValueError as error:
        raise ValidationError(str(error)) from error


class SavedMeasure(models.Model):
    name = models.CharField(
        max_length=60,
        unique=True,
        validators=[
            RegexValidator(r"^\w[\w .,+()-]*\Z", "Use letters, digits, spaces and . , + - ( )."),
            not_built_in,
        ],
    )
    definition = models.JSONField(validators=[is_measure])
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def measure(self) -> Measure:
        return Measure.from_json(self.definition)


class PhotoCategory(models.Model):
    """The category that a person gave a photo. Suggestions are never stored."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="category")
    category = models.CharField(max_length=12, choices=CATEGORY_CHOICES)
    set_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    set_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "photo categories"

    def __str__(self) -> str:
        return self.get_category_display()
