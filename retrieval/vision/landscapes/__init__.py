"""Generated landscapes whose every pixel has a known concept, for the demo and the tests."""

from retrieval.vision.landscapes.scenes import Landscape, landscape

__all__ = ["Landscape", "landscape"]
