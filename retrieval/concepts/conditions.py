"""One thing asked of a photo, and how it is written and read out."""

from collections.abc import Iterable
from dataclasses import dataclass

from retrieval.concepts.grid import Interval, Place

NONE = Interval(0, 0)
ANY = Interval(1, 100)
MOSTLY = Interval(60, 100)

_PLACE_NAMES = {Place.WHOLE: "the picture", Place.CENTRE: "the centre"}


@dataclass(frozen=True)
class Condition:
    """`coverage` is the user query U, in per cent of the place.

    With `presence`, it is NONE or ANY and asks whether the concept is there at all, however small.
    """

    concept: str
    coverage: Interval
    place: Place = Place.WHOLE
    presence: bool = False

    @property
    def size(self) -> int:
        """The greatest count. Presence counts as one patch that spans the picture."""
        return 1 if self.presence else self.place.size

    @property
    def user_query(self) -> Interval:
        """U in patches; the nearest whole number of them where it holds none.

        >>> Condition("sky", Interval(25, 60), Place.TOP).user_query
        Interval(low=13, up=30)
        """
        low, up = -(-self.coverage.low * self.size // 100), self.coverage.up * self.size // 100
        if low > up:
            low = up = round((self.coverage.low + self.coverage.up) * self.size / 200)
        return Interval(low, up)

    @property
    def open_ended(self) -> bool:
        """Whether it sets only a least or only a most coverage. Presence is no coverage."""
        return not self.presence and (self.coverage.low == 0 or self.coverage.up == 100)

    @property
    def all_or_nothing(self) -> bool:
        """Whether it asks only if there is any of the concept, as "water" and "no water" do."""
        return self.user_query in (NONE, Interval(1, self.size))

    @property
    def text(self) -> str:
        """Query text that is read back as this very condition."""
        if self.presence:
            return f"no {self.concept}" if self.coverage == NONE else self.concept
        place = "" if self.place is Place.WHOLE else f" in {self.place}"
        return f"{self.concept} {self.coverage.low}-{self.coverage.up}{place}"

    @property
    def reading(self) -> str:
        """The condition as a clause that can follow "photos in which"."""
        if self.presence:
            if self.coverage == NONE:
                return f"no {self.concept} appears anywhere"
            return f"some {self.concept} appears, however small"
        place = _PLACE_NAMES.get(self.place, f"the {self.place} half")
        low, up = self.coverage.low, self.coverage.up
        if self.coverage == NONE:
            return f"{self.concept} covers no patch of {place}"
        share = f"exactly {low}" if low == up else f"{low}–{up}"
        return f"{self.concept} covers {share} % of {place}"


def text_of(conditions: Iterable[Condition]) -> str:
    return ", ".join(condition.text for condition in conditions)


def reading_of(conditions: Iterable[Condition]) -> str:
    return ", and ".join(condition.reading for condition in conditions)
