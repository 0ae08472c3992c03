"""Rebuild the built-in detectors from labelled folders, and measure them and teaching."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from retrieval.concepts import built_in
from retrieval.concepts.training import few_labels, report, shipping
from retrieval.concepts.training.examples import Extractor
from retrieval.concepts.training.principal_components import rebuild_projection
from retrieval.concepts.training.sources import Source

Lines = Iterator[str]


def projection(sources: list[Source], extractor: Extractor) -> Lines:
    """Refit the principal components."""
    rebuild_projection(sources, extractor.backbone)
    yield "Now change features.VERSION, and run `train`."


def train(sources: list[Source], extractor: Extractor) -> Lines:
    """Train, calibrate and write the shipped file. Needs PyTorch."""
    network = shipping.train(sources, extractor)
    built_in.FILE.write_bytes(shipping.calibrate(network, sources, extractor).to_bytes())
    yield from measure(sources, extractor)


def calibrate(sources: list[Source], extractor: Extractor) -> Lines:
    """Keep the shipped network, and calibrate it again on the same folders. Needs PyTorch."""
    shipped = shipping.calibrate(built_in.load().network, sources, extractor)
    built_in.FILE.write_bytes(shipped.to_bytes())
    yield f"Wrote {built_in.FILE}"


def measure(sources: list[Source], extractor: Extractor) -> Lines:
    """The shipped detectors on the photos that they were not trained on."""
    shipped = built_in.load()
    for source in sources:
        unseen = source.new_to(shipped)
        yield from report.lines(shipped.network, source, extractor.originals(source), unseen)


def leave_one_out(sources: list[Source], extractor: Extractor) -> Lines:
    """Train without each folder but the first in turn, and measure on it. Needs PyTorch."""
    for source, network in shipping.leave_one_out(sources, extractor):
        everything = np.ones(len(source.photos), bool)
        yield from report.lines(network, source, extractor.originals(source), everything)


def twenty_labels(sources: list[Source], extractor: Extractor) -> Lines:
    """Teach four concepts afresh from 10 photos with each and 10 without."""
    for source in sources:
        yield source.name
        yield from few_labels.twenty_labels(extractor.originals(source))


def queues(sources: list[Source], extractor: Extractor) -> Lines:
    """Compare the "improve the detector" queue with random picks."""
    for source in sources:
        yield source.name
        yield from few_labels.queue_against_random(extractor.originals(source))


def corrections(sources: list[Source], extractor: Extractor) -> Lines:
    """Teach four built-in detectors their 20 worst mistakes on photos that are new to them."""
    shipped = built_in.load()
    for source in sources:
        yield source.name
        unseen = extractor.originals(source).take(source.new_to(shipped))
        yield from few_labels.corrections(unseen, shipped.network)


def main() -> None:
    steps = (
        projection,
        train,
        calibrate,
        measure,
        leave_one_out,
        twenty_labels,
        queues,
        corrections,
    )
    named = {step.__name__.replace("_", "-"): step for step in steps}
    parser = argparse.ArgumentParser(
        "python -m retrieval.concepts.training",
        description=__doc__,
        epilog="\n".join(f"{name:<15}{step.__doc__}" for name, step in named.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("step", choices=named)
    parser.add_argument(
        "folders", nargs="+", type=Path, metavar="FOLDER", help="the first lends its figures to all"
    )
    parser.add_argument("--cache", type=Path, default=user_cache_path("tessera") / "training")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    sources = [Source(folder.resolve()) for folder in arguments.folders]
    for line in named[arguments.step](sources, Extractor(arguments.cache)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
