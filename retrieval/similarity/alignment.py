"""Whether two pictures show the same thing pixel for pixel, but for size, quality and a light crop.

Descriptors cannot tell: two receipts, or two frames from one drive, are nearer to each other than
many a photo is to its own small copy.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 96
# The side at which to align, and the correlation of detail that a copy has reached by then.
_LEVELS = ((24, -1), (48, 0.3), (SIDE, 0.62))
_STEPS = 6
_LEAST_OVERLAP = 0.55
_NOISE = 1.0  # Grey levels. Fainter detail is that of compression, and two blank pictures agree.

Grey = NDArray[np.floating]


def reduced(picture: Image.Image) -> Image.Image:
    return picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR).convert("F")


def are_copies(first: Image.Image, second: Image.Image) -> bool:
    """Of two results of `reduced`: stretch and shift one onto the other, and compare the detail."""
    warp = np.array([1.0, 0, 1, 0])  # x → warp[0]·x + warp[1] and y likewise, from −½ to ½.
    for side, least in _LEVELS:
        fixed, moving = (
            each.resize((side, side), Image.Resampling.BILINEAR) for each in (first, second)
        )
        target = np.asarray(fixed)
        warp = _refined(warp, target, moving)
        moved = _warped(moving, warp)
        overlap = min(np.isfinite(moved).mean(), warp[0] * warp[2])
        if overlap < _LEAST_OVERLAP or _agreement(target, moved) < least:
            return False
    return True


def _warped(image: Image.Image, warp: NDArray[np.float64]) -> Grey:
    """NaN where the picture does not reach."""
    x_shift, y_shift = image.width * (warp[1::2] + (1 - warp[::2]) / 2)
    matrix = (warp[0], 0, x_shift, 0, warp[2], y_shift)
    affine, bilinear = Image.Transform.AFFINE, Image.Resampling.BILINEAR
    return np.asarray(image.transform(image.size, affine, matrix, bilinear, fillcolor=np.nan))


def _refined(warp: NDArray[np.float64], target: Grey, moving: Image.Image) -> NDArray[np.float64]:
    """Gauss–Newton steps on the difference (Lucas and Kanade), with a free change of brightness."""
    side = len(target)
    down, across = np.gradient(target, 1 / side)
    at = (np.arange(side) + 0.5) / side - 0.5
    slopes = np.stack([across * at, across, down * at[:, None], down, np.ones_like(down)], axis=-1)
    for _ in range(_STEPS):
        difference = target - _warped(moving, warp)
        inside = np.isfinite(difference)
        rows = slopes[inside]
        step = np.linalg.solve(rows.T @ rows + 1e-3 * np.eye(5), rows.T @ difference[inside])[:4]
        warp = warp + step.clip(-0.1, 0.1)
        if np.abs(step).max() < 0.05 / side:
            break
    return warp


def _detail(grey: Grey) -> Grey:
    around = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    return grey[1:-1, 1:-1] - around / 4


def _agreement(first: Grey, second: Grey) -> float:
    """The correlation of detail in the worst ninth, since two screenshots may share a frame."""
    a, b = _detail(first), _detail(second)
    inside = np.isfinite(b)
    starts = np.arange(3) * len(a) // 3

    def ninths(products: Grey) -> Grey:
        kept = np.where(inside, products, 0) + _NOISE**2
        return np.add.reduceat(np.add.reduceat(kept, starts), starts, axis=1)

    return float((ninths(a * b) / np.sqrt(ninths(a * a) * ninths(b * b))).min())
