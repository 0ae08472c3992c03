"""Measures by name: the built-in ones, and those that users have saved."""

from retrieval.library.errors import LibraryError
from retrieval.similarity.measures import BUILT_IN, Measure
from retrieval.similarity.models import SavedMeasure


def measure_names() -> list[str]:
    return [*BUILT_IN, *SavedMeasure.objects.values_list("name", flat=True)]


def measure_named(name: str) -> Measure:
    if name.casefold() in BUILT_IN:
        return BUILT_IN[name.casefold()]
    if saved := SavedMeasure.objects.filter(name=name).first():
        return saved.measure
    raise LibraryError(f"There is no measure “{name}”. Choose from: {', '.join(measure_names())}.")


def save_measure(name: str, measure: Measure, *, replace: bool = False) -> SavedMeasure:
    """Raises ValidationError for a name that is unfit or, unless it is to be replaced, taken."""
    existing = SavedMeasure.objects.filter(name=name).first() if replace else None
    saved = existing or SavedMeasure(name=name)
    saved.definition = measure.to_json()
    saved.full_clean()
    saved.save()
    return saved
