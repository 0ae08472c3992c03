"""The paper's Figures 2 and 4, and the prediction in a sentence."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from retrieval.charts import Axis, Chart, Dots, Kind, Point, Rule, Series
from retrieval.concepts.prediction.candidates import Candidate, Goal, Performance
from retrieval.concepts.query import Model, Outcome

_MARKS: dict[Goal, Kind] = {
    Goal.AS_TYPED: "circle",
    Goal.JOINT: "cross",
    Goal.PRECISION: "triangle",
    Goal.RECALL: "diamond",
    Goal.MAPPED: "square",
}


def search_space(outcome: Outcome, link: Callable[[str], str]) -> Chart:
    """Precision against recall for every candidate. `link` completes a URL from a parameter."""

    def point(candidate: Candidate, parameter: str, label: str = "") -> Point:
        precision, recall = candidate.expected.precision, candidate.expected.recall
        title = _title(candidate.label, precision, recall)
        return Point(precision, recall, title, link(parameter), label)

    cloud, by_rule = outcome.cloud, f"goal={outcome.query.goal.value}&rule="
    labels, start = [rule.label for rule in cloud.rules], link(by_rule)
    titles = list(map(_title, labels, cloud.precision.tolist(), cloud.recall.tolist()))
    links = [start + rule.token for rule in cloud.rules]
    chosen = point(outcome.chosen, by_rule + outcome.chosen.token)
    marks = [
        Series(each.label, [point(outcome.marks[each], f"goal={each.value}", each.label)], kind)
        for each, kind in _MARKS.items()
    ]
    return Chart(
        "The predicted precision and recall of every way to run this search",
        Axis("Precision: how many of the results are right", up=1, percent=True),
        Axis("Recall: matches found", up=1, percent=True),
        [*marks, Series("Shown", [chosen], "halo")],
        [Rule(x=outcome.minimums.precision, y=outcome.minimums.recall)],
        height=280,
        dots=Dots("Possible searches", cloud.precision, cloud.recall, titles, links),
    )


def _title(rule: str, precision: float, recall: float) -> str:
    return f"{rule}: precision {round(100 * precision)} %, recall {round(100 * recall)} %"


@dataclass(frozen=True)
class Bar:
    """The collection from left to right, in per cent: non-relevant, then relevant photos.

    The retrieved ones lie across the border, the false ones to its left and the hits to its right.
    Only the `shown` share of the collection is drawn, counted from the right.
    """

    name: str
    performance: Performance
    counted: bool = False
    shown: float = 1

    def _width(self, photos: float) -> float:
        return round(100 * photos / (self.performance.photos or 1) / self.shown, 2)

    @property
    def start(self) -> float:
        of = self.performance
        return 100 - self._width(of.relevant + of.retrieved - of.hits)

    @property
    def matches(self) -> str:
        """As an SVG path, 100 wide and 10 high."""
        return f"M100 0V10h-{self._width(self.performance.relevant)}V0z"

    @property
    def results(self) -> str:
        return f"M{self.start:.2f} 3v4h{self._width(self.performance.retrieved)}V3z"

    @property
    def title(self) -> str:
        of = self.performance
        return (
            f"Photos: {of.photos:,.0f}. Matches: {of.relevant:,.0f}. "
            f"Results: {of.retrieved:,.0f}, of which right: {of.hits:,.0f}."
        )


def bars(outcome: Outcome) -> list[Bar]:
    optimised = "Chosen" if outcome.query.rule else "Optimised"
    found = [Bar("As typed", outcome.typed.expected), Bar(optimised, outcome.chosen.expected)]
    if outcome.calibrated:
        found.append(Bar("Calibrated", outcome.calibrated))
    if outcome.measured and outcome.query.model is Model.SIMULATION:
        found.insert(1, Bar("…actual", outcome.measured.typed, counted=True))
        found.append(Bar("…actual", outcome.measured.chosen, counted=True))
    elif outcome.measured:
        found.append(Bar("Measured", outcome.measured.chosen, counted=True))
    # The matches of a rare concept would be a sliver. All bars keep one scale.
    needed = max(100 - bar.start for bar in found) / 100
    return [replace(bar, shown=2 * needed) for bar in found] if 0 < needed < 0.2 else found


def verdict(expected: Performance, found: int) -> str:
    """
    >>> verdict(Performance(photos=2000, relevant=200, retrieved=214, hits=170), found=214)
    'About 8 in 10 of these 214 photos match, and they are about 85 % of all that do.'
    >>> verdict(Performance(photos=2000, relevant=9, retrieved=12, hits=9), found=12)
    'About 9 of these 12 photos match, and they are nearly all that do.'
    """
    if not found:
        return "No photo was found."
    if found == 1:
        return f"This one photo is about {_percent(expected.precision)} likely to match."
    tenths = round(10 * expected.precision)
    about = f"{tenths} in 10" if found > 20 else max(1, round(found * expected.precision))
    share = {0: "Hardly any", 10: "Nearly all"}.get(tenths, f"About {about}")
    recall = "nearly" if expected.recall > 0.975 else f"about {_percent(expected.recall)} of"
    return f"{share} of these {found:,} photos match, and they are {recall} all that do."


def _percent(share: float) -> str:
    return f"{100 * share:.0f} %"
