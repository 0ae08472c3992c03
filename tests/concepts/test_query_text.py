import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.concepts.conditions import Condition, reading_of, text_of
from retrieval.concepts.grid import Interval, Place
from retrieval.concepts.query_text import (
    MistypedWord,
    QueryTextError,
    UnknownConcept,
    Vocabulary,
    can_name_a_concept,
    parse,
)

VOCABULARY = Vocabulary(
    {
        "sky": [],
        "water": ["sea"],
        "water2": [],
        "grass": [],
        "road": [],
        "buildings": [],
        "person": ["people"],
        "vehicle": ["cars"],
        "Black and White": [],
        "little owl": [],
    },
    with_presence={"person", "vehicle"},
)


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("sky 20-40", "sky 20-40"),
        ("20–40% sky", "sky 20-40"),
        ("SKY 20 % - 40 %", "sky 20-40"),
        ("between 20 and 40 percent of sky", "sky 20-40"),
        ("sky > 50", "sky 51-100"),
        ("sky<50", "sky 0-49"),
        ("at least 50% sky", "sky 50-100"),
        ("30% sky", "sky 25-35"),
        ("sky = 30", "sky 30-30"),
        ("sky", "sky 1-100"),
        ("no sky", "sky 0-0"),
        ("very little sea", "water 1-10"),
        ("some building AND half sky", "buildings 10-40, sky 40-60"),
        ("water 10 to 30, little grass", "water 10-30, grass 1-20"),
        ("sky > 60 in top, no vehicles", "sky 61-100 in top, no vehicle"),
        ("grass at the bottom", "grass 60-100 in bottom"),
        ("half sky in the top half", "sky 40-60 in top"),
        ("People", "person"),
        ("sky on top without people", "sky 60-100 in top, no person"),
        ("with sea with no cars", "water 1-100, no vehicle"),
        ("sky with at least 30% with some grass", "sky 30-100, grass 10-40"),
        ("people 0-0", "person 0-0"),
        ("no people on the left", "person 0-0 in left"),
        ("sky > 20, sky < 50", "sky 21-49"),
        ("water2 2-5, water 2-5", "water2 2-5, water 2-5"),
        ("mostly black  and white and little owl", "Black and White 60-100, little owl 1-100"),
    ],
)
def test_text_is_read_as_documented(text, canonical):
    assert text_of(parse(text, VOCABULARY)) == canonical


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sky 40-20", "reversed"),
        ("sky 20-140", "0 to 100"),
        ("sky -5-20", "0 to 100"),
        ("sky > 100", "No coverage"),
        ("sky < 0", "No coverage"),
        ("20-40", "no concept"),
        (" , ", "Name a concept"),
        ("sky water", "comma"),
        ("sky or water", "not supported"),
        ("sky top left", "several places"),
        ("sky 20-", "not clear"),
        ("no sky, mostly sky", "both"),
        ("sky " * 200, "500 characters"),
    ],
)
def test_bad_text_gets_its_cause(text, cause):
    with pytest.raises(QueryTextError, match=cause):
        parse(text, VOCABULARY)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("skye 20-40", "sky 20-40"),
        ("syk", "sky"),
        ("ski > 5", "sky > 5"),
        ("sky, no peple", "sky, no people"),
        ("mosty watre", "mostly watre"),
    ],
)
def test_a_slip_gets_a_suggestion(text, meant):
    with pytest.raises(MistypedWord) as error:
        parse(text, VOCABULARY)
    assert error.value.suggestion == meant


@pytest.mark.parametrize("word", ["snow", "brick", "sand", "giraffe"])
def test_an_unknown_word_gets_the_list_of_concepts(word):
    with pytest.raises(UnknownConcept, match="sky, water") as error:
        parse(f"{word} 30-60", VOCABULARY)
    assert error.value.word == word


def test_the_reading_says_what_was_understood():
    assert reading_of(parse("sky in top, no people", VOCABULARY)) == (
        "sky covers 60–100 % of the top half, and no person appears anywhere"
    )


@pytest.mark.parametrize("place", [Place.TOP, Place.CENTRE])
def test_strict_comparisons_keep_exactly_the_counts_that_pass(place):
    for number in range(1, 100):
        (above,) = parse(f"sky > {number} in {place}", VOCABULARY)
        (below,) = parse(f"sky < {number} in {place}", VOCABULARY)
        counts = range(place.size + 1)
        assert above.user_query.low == min(n for n in counts if n * 100 > number * place.size)
        assert below.user_query.up == max(n for n in counts if n * 100 < number * place.size)


def test_words_of_the_query_language_cannot_name_a_concept():
    assert can_name_a_concept("brick wall")
    assert not any(can_name_a_concept(name) for name in ["Top", "no", "20", ""])


@settings(derandomize=True)
@given(
    st.sampled_from(list(VOCABULARY.aliases)),
    st.lists(st.integers(0, 100), min_size=2, max_size=2).map(sorted),
    st.sampled_from(Place),
)
def test_canonical_text_reads_back_unchanged(concept, ends, place):
    condition = Condition(concept, Interval(*ends), place)
    assert parse(condition.text, VOCABULARY) == (condition,)
    assert 0 <= condition.user_query.low <= condition.user_query.up <= place.size


WORDS = st.sampled_from(
    [
        "sky",
        "people",
        "no",
        "half",
        "in",
        "top",
        "and",
        ",",
        "-",
        ">",
        "<",
        "=",
        "%",
        "0",
        "20",
        "100",
        "1e9",
        ".5",
        "between",
    ]
)


@settings(derandomize=True, max_examples=400)
@given(st.text() | st.lists(WORDS | st.text(max_size=2)).map(" ".join))
def test_any_text_gives_conditions_or_a_message(text):
    with contextlib.suppress(QueryTextError):
        conditions = parse(text, VOCABULARY)
        assert parse(text_of(conditions), VOCABULARY) == conditions
