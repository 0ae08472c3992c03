from hypothesis import given
from hypothesis import strategies as st

from retrieval.library.keywords import signature, words_of


@given(st.text(), st.integers(1, 12))
def test_a_signature_never_rules_out_a_word_that_begins_alike(text, length):
    for word in words_of(text):
        beginning = signature(word[:length])
        assert signature(word) & beginning == beginning
