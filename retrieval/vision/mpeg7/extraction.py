"""All five descriptors of a picture."""

import numpy as np

from retrieval.vision.mpeg7.color_layout import color_layout
from retrieval.vision.mpeg7.color_structure import color_structure
from retrieval.vision.mpeg7.descriptors import Descriptors
from retrieval.vision.mpeg7.edge_histogram import edge_histogram
from retrieval.vision.mpeg7.homogeneous_texture import homogeneous_texture
from retrieval.vision.mpeg7.pixels import Pixels
from retrieval.vision.mpeg7.scalable_color import scalable_color


def describe(pixels: Pixels) -> Descriptors:
    """Describe (H, W, 3) RGB pixels. Each descriptor enlarges a picture too small for it."""
    # The compiled loops check no bounds.
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise ValueError(f"Expected uint8 pixels (H, W, 3), not {pixels.dtype} {pixels.shape}.")
    return Descriptors(
        scalable_color(pixels),
        color_structure(pixels),
        color_layout(pixels),
        edge_histogram(pixels),
        homogeneous_texture(pixels),
    )
