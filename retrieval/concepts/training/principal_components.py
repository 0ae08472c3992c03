"""Fits the projection that is frozen in `retrieval.vision`."""

from collections.abc import Sequence

import numpy as np

from retrieval.concepts.training.sources import Source
from retrieval.vision.backbone import Backbone
from retrieval.vision.projection import Projection

PHOTOS_PER_SOURCE = 300


def rebuild_projection(sources: Sequence[Source], backbone: Backbone) -> None:
    """Sample every source alike, so that the largest one's subjects are not favoured."""
    tokens = [
        backbone.tokens(source.picture(photo).image)[:, 1:]
        for source in sources
        for photo in source.training_photos[:: 1 + len(source.photos) // PHOTOS_PER_SOURCE]
    ]
    Projection.fit(np.concatenate(tokens, axis=1)).freeze()
