"""A picture, and the tokens that transformers gives for it; see benchmarks/fidelity.py."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

FILE = Path(__file__).with_suffix(".npy")


def picture():
    """A house on a lawn, with the grain that any photo has."""
    rows, columns = np.mgrid[:240, :320]
    ripple = 18 * np.sin(rows * 0.9 + 3 * np.sin(columns / 11)) * (rows > 140)
    colours = np.where((rows > 140)[..., None], [70, 130, 50], [110, 160, 225])
    image = Image.fromarray((colours + (ripple + rows / 8)[..., None]).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    draw.rectangle((60, 100, 150, 170), "wheat")
    draw.polygon([(50, 100), (105, 55), (160, 100)], "firebrick")
    draw.rectangle((95, 130, 115, 170), "saddlebrown")
    draw.ellipse((240, 25, 285, 70), "gold")
    grain = (
        5 * np.sin(rows * 12.9898 + columns**2 * 0.7823)[..., None]
        + 4 * np.sin(rows * columns / 97)[..., None]
    )
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


def mean_cosine(some, others):
    """Over the tokens of each depth, and of those the worst."""
    some, others = (each / np.linalg.norm(each, axis=2, keepdims=True) for each in (some, others))
    return float((some * others).sum(axis=2).mean(axis=1).min())
