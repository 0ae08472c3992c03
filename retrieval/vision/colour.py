"""From any of Pillow's modes and any colour profile to plain 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms


def opaque_8_bit(image: Image.Image) -> Image.Image:
    """The image as L, RGB or CMYK, still in its own profile, with white behind what is clear."""
    image.load()
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    plain = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    if image.has_transparency_data:
        clear = image if image.mode == "RGBA" else image.convert("RGBA")
        paper = Image.new(plain, image.size, "white")
        paper.paste(clear, mask=clear)
        return paper
    return image if image.mode == plain else image.convert(plain)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert an L, RGB or CMYK image. The result carries none of the file's tags."""
    transform = _transform(profile, image.mode) if profile else None
    if transform:
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    image.info = {}
    return image


def _deep_grey(image: Image.Image) -> Image.Image:
    """Scale 16-bit, 32-bit or floating-point grey, all of which Pillow's `convert` clips."""
    samples = np.asarray(image)
    levels = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0)
    peak = float(levels.max())
    if image.mode == "F" and peak < 2:
        white = 1.0
    elif peak < 2**12:  # Sensors put 10 or 12 bits in 16, which would show as black.
        white = 2 ** max(8, int(peak).bit_length()) - 1
    else:
        white = max(2**16 - 1, peak)
    if "transparency" in image.info:
        levels[samples == image.info["transparency"]] = white
    levels *= 255 / white
    return Image.fromarray(levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is broken, is for another mode, or is sRGB under any of its names."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.getOpenProfile(BytesIO(profile)), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None
    probe = Image.frombytes(mode, (32, 32), np.random.default_rng(0).bytes(4 * 32 * 32))
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).mean() > 0.5 else None
