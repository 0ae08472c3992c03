"""Saying what a prediction rests on."""

from collections.abc import Sequence

from retrieval.concepts.conditions import Condition
from retrieval.concepts.prediction.binomial import DetectorRates, Distribution
from retrieval.concepts.prediction.knowledge import ENOUGH_LABELS, Knowledge
from retrieval.concepts.query import Basis

FEW_LABELS = 30  # A random sample below this says little, though it alone now counts.


def calibrated_basis(
    conditions: Sequence[Condition],
    knowledge: Sequence[Knowledge],
    decided: bool,
    mostly_outside: bool,
) -> Basis:
    """`decided` is whether labels settled the answer for some of the searched photos.

    `mostly_outside` is whether the filters take most of the labels' worth away.
    """
    concepts: dict[str, list[str]] = {}
    by_name = {c.concept: known for c, known in zip(conditions, knowledge, strict=True)}
    for concept, known in by_name.items():
        concepts.setdefault(_grounds(known), []).append(concept)
    sentences = [
        f"For {' and '.join(names)}, the prediction rests on {grounds}."
        if len(concepts) > 1
        else f"The prediction rests on {grounds}."
        for grounds, names in concepts.items()
    ]
    provisional = any(known.provisional for known in knowledge)
    if provisional:
        sentences.append("It is provisional until a random sample is labelled.")
    elif lopsided := [known.worth.sum() for known in knowledge if known.lopsided]:
        advice = ": label a random sample" if min(lopsided) < ENOUGH_LABELS else ""
        sentences.append(f"The imported photos are unlike the others and count for less{advice}.")
    elif any(known.representative and len(known.tested) < FEW_LABELS for known in knowledge):
        sentences.append("So small a sample says little: label about a hundred.")
    elif not all(known.representative for known in knowledge):
        sentences.append("Labelling a random sample of this library narrows the range.")
    if mostly_outside:
        sentences.append("Most of the labels lie outside the filters, and say less here.")
    if decided:
        sentences.append("Where a photo is labelled, its label decides.")
    return Basis(" ".join(sentences), min(len(known.tested) for known in knowledge), provisional)


def _grounds(known: Knowledge) -> str:
    local = len(known.tested)
    if known.representative:
        return f"{_photos(local, 'labelled')} of this library, imported or drawn at random"
    picked = f"{_photos(local, 'hand-picked')}, which may be unlike the rest of the library"
    if known.calibration.photos:
        here = f"a little on {picked}" if local else "none of this library"
        return f"labelled photos of other collections, and {here}"
    return picked if local else "how detectors usually behave, as no label has tested this one"


def binomial_basis(rates: DetectorRates, distribution: Distribution, labels: int) -> Basis:
    if distribution is Distribution.UNIFORM:
        source = ""
    else:
        source = f" of {_photos(labels, 'labelled')}" if labels else " that the detections suggest"
    return Basis(
        f"The binomial model assumes independent errors at {_rates(rates)}, and the {distribution} "
        f"distribution{source}. A real detector errs by regions, so expect less.",
        labels,
    )


def simulation_basis(rates: DetectorRates, concept: str, labels: int, seed: int) -> Basis:
    if not labels:
        return Basis(
            f"Simulation falsifies labels, and none of these photos is labelled for {concept}. "
            "Add the demo collection, or label some photos."
        )
    return Basis(
        f"Simulation: the patches of {_photos(labels, 'labelled')} were falsified at "
        f"{_rates(rates)} with seed {seed}. The real detector plays no part.",
        labels,
    )


def _photos(number: int, kind: str) -> str:
    return f"{number:,} {kind} photo{'' if number == 1 else 's'}"


def _rates(rates: DetectorRates) -> str:
    return f"p = {rates.p:.3g} and q = {rates.q:.3g}"
