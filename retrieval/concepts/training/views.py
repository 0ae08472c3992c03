"""Other ways in which a labelled scene might have been photographed.

The sources are mostly distant views with few small figures. Close-ups, other light and pasted
figures stand in for the collections that the detectors will meet and have never seen.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from retrieval.concepts.built_in import CONCEPTS, FIGURES
from retrieval.concepts.training.sources import OTHER_ID, Scene, resize_mask


@dataclass(frozen=True)
class CutOut:
    """All of one concept in a photo, as an RGBA image."""

    concept: str
    image: Image.Image
    folds: frozenset[int]


def cut_outs(scene: Scene) -> list[CutOut]:
    """The figures that are large and compact enough to be recognised out of context."""
    found = []
    for concept in FIGURES:
        shape = scene.mask == CONCEPTS.index(concept)
        if shape.mean() < 0.03:
            continue
        image = scene.image.copy()
        image.putalpha(Image.fromarray(shape).convert("L"))
        image = image.crop(image.getbbox())
        if shape.sum() > 0.3 * image.width * image.height:
            found.append(CutOut(concept, image, scene.folds))
    return found


def vary(scene: Scene, figures: list[CutOut], random: Generator) -> Scene:
    if random.random() < 0.75:
        scene = _close_up(scene, random)
    if random.random() < 0.5:
        scene = replace(scene, image=ImageOps.mirror(scene.image), mask=scene.mask[:, ::-1])
    if figures and random.random() < 0.3:
        scene = _with_figure(scene, figures[random.integers(len(figures))], random)
    return replace(scene, image=_relit(scene.image, random))


def _close_up(scene: Scene, random: Generator) -> Scene:
    """A crop around one of the scene's concepts, each as likely as any other."""
    shares = np.bincount(scene.mask.ravel())[: OTHER_ID + 1] / scene.mask.size
    subjects = np.flatnonzero(shares > 0.01)
    if not subjects.size:
        return scene
    centre = random.choice(np.argwhere(scene.mask == random.choice(subjects)))
    shape = np.array(scene.mask.shape)
    zoom = np.exp(random.uniform(np.log(0.3), 0) + random.uniform(-0.15, 0.15, 2))
    size = np.minimum(shape * zoom, shape).astype(int)
    corner = (centre - size * random.uniform(0.2, 0.8, 2)).clip(0, shape - size).astype(int)
    top, left, bottom, right = np.concatenate([corner, corner + size]).tolist()
    image = scene.image.crop((left, top, right, bottom))
    return replace(scene, image=image, mask=scene.mask[top:bottom, left:right])


def _with_figure(scene: Scene, figure: CutOut, random: Generator) -> Scene:
    """Paste a figure whose box covers between 1 % and 40 % of the scene."""
    if figure.concept not in scene.concepts:
        return scene
    image = scene.image.resize((280, 280), Image.Resampling.BICUBIC)
    share = np.exp(random.uniform(np.log(0.01), np.log(0.4)))
    box = np.array(figure.image.size) / np.array(scene.image.size)
    width, height = (280 * box * np.sqrt(share / box.prod())).clip(4, 280).astype(int).tolist()
    layer = Image.new("RGBA", image.size)
    room = np.array([280 - width, 280 - height])
    left, top = (room * random.uniform((0, 0.3), 1)).astype(int).tolist()
    layer.paste(figure.image.resize((width, height)), (left, top))
    alpha = layer.getchannel("A")
    image.paste(layer, mask=alpha.filter(ImageFilter.MinFilter(3)) if share > 0.1 else alpha)
    mask = resize_mask(scene.mask, image.size).copy()
    mask[np.asarray(alpha) > 127] = CONCEPTS.index(figure.concept)
    return replace(scene, image=image, mask=mask, folds=scene.folds | figure.folds)


def _relit(image: Image.Image, random: Generator) -> Image.Image:
    if random.random() < 0.05:
        image = ImageOps.grayscale(image).convert("RGB")
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(np.exp(random.normal(0, 0.18)))
    return image
