"""This app's share of indexing: the MPEG-7 extractor, and two tables of 1,182 bytes a photo."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from retrieval.library.backbone import BACKBONE
from retrieval.library.pipeline import Extractor, Table
from retrieval.similarity import records, sketches, vectors
from retrieval.similarity.describing import describe_image
from retrieval.similarity.index import Index, learned_fields, mpeg7_fields
from retrieval.vision.features import Features
from retrieval.vision.mpeg7 import descriptors


def _mpeg7_rows(blobs: Sequence[bytes]) -> Mapping[str, NDArray[Any]]:
    return mpeg7_fields(records.stack(map(descriptors.Descriptors.from_bytes, blobs)))


def _learned_rows(blobs: Sequence[bytes]) -> Mapping[str, NDArray[Any]]:
    features = Features.stack(blobs)
    return learned_fields(vectors.learned_vectors(features.class_token, features.mean_token))


MPEG7 = Extractor("mpeg7", descriptors.VERSION, lambda image: describe_image(image).to_bytes())
MPEG7_TABLE = Table("mpeg7", sketches.VERSION, MPEG7, _mpeg7_rows)
LEARNED_TABLE = Table("learned", vectors.VERSION, BACKBONE, _learned_rows)
TABLES = (MPEG7_TABLE, LEARNED_TABLE)


def open_index(*, newest: bool = False) -> Index:
    """The columns that serve, or those that a picture described just now can be compared with.

    The two differ only while a new version of the features is being built.
    """
    mpeg7, learned = (table.store.open() if newest else table.open() for table in TABLES)
    return Index(mpeg7, mpeg7.present, learned, learned.present)
