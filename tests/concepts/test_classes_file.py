import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.concepts.masks import MaskError, read_classes

WORDS = ["id", "concept", "sky", "other", "0", "1", "-1", "1.0", "²", "9" * 5000, "?", " + "]
MARKS = [",", ";", "\t", "\n", "\r\n", "\r", '"', " ", "\0", "\ufeff"]
TEXTS = st.lists(st.sampled_from(WORDS + MARKS) | st.text(max_size=3), max_size=20).map("".join)
FILES = st.binary() | st.builds(
    lambda header, rows: (header + rows).encode(), st.sampled_from(["", "id,concept\n"]), TEXTS
)


@settings(max_examples=500)
@given(FILES)
def test_any_classes_file_gives_concepts_or_a_message(content):
    try:
        outcome = list(read_classes(content).concept_of.values())
    except MaskError as error:
        outcome = [str(error)]
    assert outcome
    assert all(outcome)


def test_a_quote_left_open_does_not_swallow_the_rows_below_it():
    with pytest.raises(MaskError, match=r"Line 2 .* quote open"):
        read_classes(b'id,concept,note\n1,sky,"blue\n2,water,wet')
