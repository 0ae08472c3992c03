"""The backbone as an extractor: found by the settings, loaded on first use."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from retrieval.library.errors import LibraryError
from retrieval.library.pipeline import Extractor
from retrieval.vision import features

if TYPE_CHECKING:
    from PIL.Image import Image

    from retrieval.vision.backbone import Backbone


def fetch_model() -> Path:
    """Download and convert the model unless that was done before."""
    from retrieval.vision.backbone import ModelUnavailableError, prepare

    try:
        return prepare(settings.MODEL_CACHE, settings.MODEL_DIR)
    except ModelUnavailableError as error:
        raise LibraryError(str(error)) from error


@cache
def backbone() -> "Backbone":
    from retrieval.vision.backbone import Backbone

    return Backbone(fetch_model())


def _extract(image: "Image") -> bytes:
    return backbone().extract(image).to_bytes()


BACKBONE = Extractor("backbone", features.VERSION, _extract, thumbnail_will_do=True)
