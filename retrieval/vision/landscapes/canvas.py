"""A picture painted from back to front, which remembers what each pixel shows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageFilter

from retrieval.vision.landscapes import noise
from retrieval.vision.landscapes.light import Light
from retrieval.vision.landscapes.noise import Field

CONCEPTS = ("sky", "water", "grass", "buildings", "foliage", "mountain", "road")
_OTHER = len(CONCEPTS)


class Canvas:
    """`horizon` is a row, and lies above the picture when the camera looks down."""

    def __init__(
        self, random: np.random.Generator, width: int, height: int, horizon: int, light: Light
    ) -> None:
        self.random, self.light = random, light
        self.width, self.height, self.horizon = width, height, horizon
        self.sun = random.uniform(0.1, 0.9) * width
        self.sun_side = 1 if self.sun > width / 2 else -1
        self.x = np.arange(width, dtype=np.float32)[None, :]
        self.y = np.arange(height, dtype=np.float32)[:, None]
        self.ground = slice(max(horizon, 0), height)
        # Of each row of the ground: 0 at the horizon, 1 at the foot of the picture.
        self.nearness = (self.y[self.ground] - horizon + 4) / (height - horizon + 4)
        self.pixels = np.zeros((height, width, 3), np.float32)
        self._shows = np.full((height, width), _OTHER, np.uint8)

    def row_at(self, nearness: float) -> float:
        return self.horizon + nearness * (self.height - self.horizon)

    def texture(self, smoothness: float, x: Field, y: Field, lowest: int = 3) -> Field:
        """Noise at these coordinates, from a new part of the tile each time."""
        across, down = self.random.uniform(0, noise.SIDE, 2).tolist()
        x = np.broadcast_to(x + across, (len(y), x.shape[1]))
        return noise.sample(noise.tile(smoothness, lowest), x, y + down)

    def ground_texture(self, smoothness: float, across: float, away: float) -> Field:
        """Noise lying on the ground, in perspective."""
        distance = 1 / (self.nearness + 0.08)
        return self.texture(
            smoothness, (self.x - self.width / 2) * distance * across, distance * away
        )

    def outline(self, smoothness: float = 2) -> Field:
        """A wavering line across the picture, around 0."""
        return self.texture(smoothness, self.x * 0.4, self.y[:1])

    def lit(self, colours: ArrayLike, haze: ArrayLike = 0) -> Field:
        """Colours as they look in this light, through this much air."""
        air = noise.mix(self.light.horizon, self.light.zenith, 0.3)
        return noise.mix(np.multiply(colours, self.light.tint, dtype=np.float32), air, haze)

    def paint(self, concept: str | None, where: Any, colours: ArrayLike, mask: Any = True) -> None:
        """Cover the pixels of the window `where` that `mask` picks."""
        np.copyto(self.pixels[where], colours, where=np.asarray(mask)[..., None])
        np.copyto(self._shows[where], self._code(concept), where=mask)

    def dab(self, concept: str, x: NDArray[Any], y: NDArray[Any], colours: Field) -> None:
        """Cover single pixels, the later over the earlier."""
        inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        where = y[inside].astype(np.intp), x[inside].astype(np.intp)
        self.pixels[where], self._shows[where] = colours[inside], self._code(concept)

    def region(self, concept: str) -> NDArray[np.bool_]:
        return np.equal(self._shows, self._code(concept))

    def photograph(self) -> Image.Image:
        """With the softness of a lens, which also hides the steps of the edges."""
        lens = ImageFilter.Kernel((3, 3), (1, 3, 1, 3, 16, 3, 1, 3, 1))
        return Image.fromarray(self.pixels.clip(0, 255).astype(np.uint8)).filter(lens)

    @staticmethod
    def _code(concept: str | None) -> np.uint8:
        return np.uint8(CONCEPTS.index(concept) if concept else _OTHER)
