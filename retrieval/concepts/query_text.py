"""Read query text such as "sky > 60 in top, no people" as conditions."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain

from retrieval.concepts.conditions import ANY, MOSTLY, NONE, Condition
from retrieval.concepts.grid import Interval, Place

MAX_LENGTH = 500
MAX_CONDITIONS = 8
ABOUT = 5  # A lone number means this many points either way: hardly a photo has exactly 30 %.

_AMOUNTS = {
    "no": NONE,
    "without": NONE,
    "very little": Interval(1, 10),
    "little": Interval(1, 20),
    "some": Interval(10, 40),
    "half": Interval(40, 60),
    "mostly": MOSTLY,
}
_PLACES = {place.value: place for place in Place if place is not Place.WHOLE} | {
    "center": Place.CENTRE,
    "middle": Place.CENTRE,
}
_COMPARISONS = {
    ">": (">", "over", "above", "more than"),
    "<": ("<", "under", "below", "less than"),
    "≥": (">=", "≥", "at least"),
    "≤": ("<=", "≤", "at most", "up to"),
    "=": ("=", "exactly"),
}
_FILLERS = (
    *("%", "percent", "per cent", "in", "on", "at", "the", "of", "a", "an", "from"),
    *("about", "around", ":", ".", "?", "!", '"'),
)

# Each phrase has a one-letter kind, so that a clause's shape can be matched as a short string:
# c concept, n number, a amount, p place, - range, b between, & and, w with, or a comparison's sign.
_KINDS = {
    **dict.fromkeys(_AMOUNTS, "a"),
    **dict.fromkeys(_PLACES, "p"),
    **dict.fromkeys((f"{half} half" for half in ("top", "bottom", "left", "right")), "p"),
    **{phrase: sign for sign, phrases in _COMPARISONS.items() for phrase in phrases},
    **dict.fromkeys(("-", "–", "—", "−", "‐", "..", "to"), "-"),
    **dict.fromkeys((",", ";", "&", "and", "but"), "&"),
    **dict.fromkeys(_FILLERS, ""),
    "with": "w",
    "between": "b",
}
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_LETTER = r"[^\W\d]"
_WORD_END = rf"(?!(?<={_LETTER}){_LETTER}|(?<=\d)\d)"  # "sky20" is two words; "skye" is one.
_EXAMPLE = "Write, say, “sky 20-40”, “sky > 50 in top” or “no people”."


class QueryTextError(ValueError):
    """The text cannot be read. The message says why, in the user's terms."""


class MistypedWord(QueryTextError):
    """`suggestion` is the whole text with the word put right."""

    def __init__(self, word: str, suggestion: str) -> None:
        super().__init__(f"“{word}” is not a known word. Did you mean “{suggestion}”?")
        self.word, self.suggestion = word, suggestion


class UnknownConcept(QueryTextError):
    """A word that is like no known one: something to search as a keyword, or to teach."""

    def __init__(self, word: str, concepts: Collection[str]) -> None:
        super().__init__(
            f"“{word}” is not a concept yet. The concepts are {', '.join(concepts)}. "
            "Search for it as a keyword, or teach it."
        )
        self.word, self.concepts = word, concepts


@dataclass(frozen=True)
class Vocabulary:
    """Each concept's name with its other names, and the concepts whose presence is detected."""

    aliases: Mapping[str, Collection[str]]
    with_presence: Collection[str] = ()

    @cached_property
    def names(self) -> dict[str, str]:
        """Every accepted spelling. A concept's own name outranks another's alias or plural."""
        own = {_fold(name): name for name in self.aliases}
        others = {_fold(alias): name for name in self.aliases for alias in self.aliases[name]}
        inflected = {
            form: name
            for spelling, name in (others | own).items()
            for form in (f"{spelling}s", spelling.removesuffix("s"))
        }
        spellings = inflected | others | own
        return {word: name for word, name in spellings.items() if word and word not in _KINDS}

    def meaning_of(self, word: str) -> str | None:
        """The concept that a query would take this word for."""
        return self.names.get(_fold(word))


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str


def parse(text: str, vocabulary: Vocabulary) -> tuple[Condition, ...]:
    """The conditions that `text` states, or a QueryTextError.

    >>> parse("20–40% Sky", Vocabulary({"sky": []}))[0].coverage
    Interval(low=20, up=40)
    """
    if len(text) > MAX_LENGTH:
        raise QueryTextError(f"A query can be at most {MAX_LENGTH} characters long.")
    conditions: dict[tuple[str, Place, bool], Condition] = {}
    clauses = _clauses(_tokens(_fold(text), vocabulary))
    for clause in chain.from_iterable(map(_phrases, clauses)):
        condition = _condition(clause, vocabulary)
        subject = (condition.concept, condition.place, condition.presence)
        conditions[subject] = _both(conditions.get(subject, condition), condition)
    if not conditions:
        raise QueryTextError(f"Name a concept. {_EXAMPLE}")
    if len(conditions) > MAX_CONDITIONS:
        raise QueryTextError(f"A query can have at most {MAX_CONDITIONS} conditions.")
    return tuple(conditions.values())


def can_name_a_concept(name: str) -> bool:
    """Whether a query could ask for a concept of this name: "top" or "20" it could not."""
    folded = _fold(name)
    return folded not in _KINDS and re.search(_LETTER, folded) is not None


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=4)
def _scanner(phrases: tuple[str, ...]) -> re.Pattern[str]:
    known = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    return re.compile(rf"(?P<known>{known}){_WORD_END}|(?P<number>{_NUMBER})|{_LETTER}+|\S")


def _tokens(text: str, vocabulary: Vocabulary) -> Iterator[_Token]:
    kinds = dict.fromkeys(vocabulary.names, "c") | _KINDS
    for match in _scanner(tuple(kinds)).finditer(text):
        if match["number"]:
            yield _Token("n", match[0])
        elif not match["known"]:
            raise _not_understood(match, vocabulary)
        elif kinds[match[0]]:
            yield _Token(kinds[match[0]], match[0])


def _not_understood(match: re.Match[str], vocabulary: Vocabulary) -> QueryTextError:
    word, text = match[0], match.string
    if word in ("or", "not"):
        return QueryTextError(f"“{word}” is not supported: every condition must hold. {_EXAMPLE}")
    if not word.isalpha():
        return QueryTextError(f"“{word}” has no meaning in a query. {_EXAMPLE}")
    phrases = [*vocabulary.names, *_AMOUNTS, *_PLACES, "and", "between"]
    known = {part for phrase in phrases for part in phrase.split()}
    if meant := _closest(word, known - {word}):
        return MistypedWord(word, text[: match.start()] + meant + text[match.end() :])
    return UnknownConcept(word, list(vocabulary.aliases))


def _closest(word: str, known: set[str]) -> str | None:
    """The known word that `word` is a slip for. Few slips are in the first letter."""
    swaps = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1))
    if swapped := known.intersection(swaps):
        return min(swapped)
    alike = sorted(other for other in known if other[0] == word[0])
    cutoff = 0.65 if len(word) <= 3 else 0.78
    return next(iter(difflib.get_close_matches(word, alike, n=1, cutoff=cutoff)), None)


def _clauses(tokens: Iterator[_Token]) -> Iterator[list[_Token]]:
    clause: list[_Token] = []
    for token in tokens:
        if token.kind != "&":
            clause.append(token)
        elif _shape(clause).endswith("bn"):
            clause.append(_Token("-", token.text))
        elif clause:
            yield clause
            clause = []
    if clause:
        yield clause


def _phrases(clause: list[_Token]) -> Iterator[list[_Token]]:
    """Between two concepts, "with", "without" and "no" also begin a condition."""
    phrase: list[_Token] = []
    for place, token in enumerate(clause):
        joins = token.kind == "w" or _AMOUNTS.get(token.text) == NONE
        if joins and "c" in _shape(phrase) and re.match(".[^w]*c", _shape(clause[place:])):
            yield phrase
            phrase = []
        if token.kind != "w":
            phrase.append(token)
    if phrase:
        yield phrase


def _shape(tokens: list[_Token]) -> str:
    return "".join(token.kind for token in tokens)


def _condition(clause: list[_Token], vocabulary: Vocabulary) -> Condition:
    concepts = {vocabulary.names[token.text] for token in clause if token.kind == "c"}
    places = [_PLACES[token.text.split()[0]] for token in clause if token.kind == "p"]
    amount = [token for token in clause if token.kind not in "cpb"]
    said = " ".join(token.text for token in clause)
    if not concepts:
        raise QueryTextError(f"“{said}” names no concept. {_EXAMPLE}")
    if len(concepts) > 1:
        raise QueryTextError(f"“{said}” names several concepts. Put a comma between conditions.")
    if len(places) > 1:
        raise QueryTextError(f"“{said}” names several places. Give each condition one.")
    concept, place = concepts.pop(), places[0] if places else Place.WHOLE
    coverage = _coverage(amount, place, said)
    presence = (
        concept in vocabulary.with_presence
        and place is Place.WHOLE
        and (not amount or _AMOUNTS.get(amount[0].text) == NONE)
    )
    return Condition(concept, coverage, place, presence)


def _coverage(amount: list[_Token], place: Place, said: str) -> Interval:
    shape = _shape(amount)
    if not shape:
        return ANY if place is Place.WHOLE else MOSTLY
    if shape == "a":
        return _AMOUNTS[amount[0].text]
    numbers = [float(token.text) for token in amount if token.kind == "n"]
    if re.search("(?<!n)-n", shape) or any(number > 100 for number in numbers):
        raise QueryTextError("Coverage runs from 0 to 100 %.")
    if shape == "n-n":
        if numbers[0] > numbers[1]:
            raise QueryTextError(
                f"The range is reversed: write {numbers[1]:g}-{numbers[0]:g}, the lower end first."
            )
        low, up = math.ceil(numbers[0]), math.floor(numbers[1])
    elif shape == "n":
        margin = ABOUT if numbers[0] else 0
        low, up = max(round(numbers[0]) - margin, 0), min(round(numbers[0]) + margin, 100)
    elif re.fullmatch("([<>≤≥=]n)+", shape):
        bounds = [_bound(*pair, place.size) for pair in zip(shape[::2], numbers, strict=True)]
        low, up = max(bound.low for bound in bounds), min(bound.up for bound in bounds)
    else:
        raise QueryTextError(f"The amount in “{said}” is not clear. {_EXAMPLE}")
    if low > up:
        raise QueryTextError(f"No coverage from 0 to 100 % meets “{said}”.")
    return Interval(low, up)


def _bound(sign: str, number: float, size: int) -> Interval:
    """Whole per cents for a comparison, keeping every count of patches that passes it."""
    match sign:
        case ">":
            first = math.floor(number * size / 100) + 1
            return Interval(min(math.floor(number) + 1, first * 100 // size), 100)
        case "<":
            last = math.ceil(number * size / 100) - 1
            return Interval(0, max(math.ceil(number) - 1, -(-last * 100 // size)))
        case "≥":
            return Interval(math.ceil(number), 100)
        case "≤":
            return Interval(0, math.floor(number))
    return Interval(round(number), round(number))


def _both(first: Condition, second: Condition) -> Condition:
    """Two conditions on the same thing are one; as two, their doubts would be counted twice."""
    low = max(first.coverage.low, second.coverage.low)
    up = min(first.coverage.up, second.coverage.up)
    if low > up:
        raise QueryTextError(f"No photo can meet both “{first.text}” and “{second.text}”.")
    return replace(first, coverage=Interval(low, up))
