from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.scoring.runs import score_run
from evaluation.scoring.trec import TrecError, read_qrels, read_run, write_qrels, write_run

seeded = settings(derandomize=True, deadline=None)
names = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=5)
cells = st.sampled_from(["a", "b", "0", "1", "-1", "2.5", "nan", "inf", "1e999", "#", "٣", "\0"])


def tables(columns):
    rows = st.lists(cells, min_size=columns, max_size=columns).map(" ".join)
    return st.binary() | st.lists(rows, max_size=6).map(lambda lines: "\n".join(lines).encode())


@seeded
@given(st.dictionaries(names, st.dictionaries(names, st.booleans(), min_size=1), min_size=1))
def test_qrels_survive_writing_and_reading(qrels):
    assert read_qrels(write_qrels(qrels).encode()) == qrels


@seeded
@given(st.dictionaries(names, st.lists(names, min_size=1, unique=True), min_size=1))
def test_runs_survive_writing_and_reading(rankings):
    run = read_run(write_run(rankings, "name").encode())
    assert run.rankings == rankings
    assert not run.contradicts_ranks


@settings(seeded, max_examples=300)
@given(tables(4), tables(6), st.none() | st.integers(1, 5))
def test_any_two_files_give_a_score_or_a_message(qrels, run, adapted):
    with suppress(TrecError):
        assert 0 <= score_run(read_qrels(qrels), read_run(run), adapted).anmrr <= 1


def test_tabs_marks_comments_and_blank_lines_change_nothing():
    data = "\ufeff# judged in May\r\n\r\nq\t0\ta\t2\r\n q  0 b -1 \r\n".encode()
    assert read_qrels(data) == {"q": {"a": True, "b": False}}


def test_scores_order_a_run_and_ranks_break_their_ties():
    run = read_run(b"q Q0 c 1 1 x\nq Q0 a 3 9 x\nq Q0 b 2 9 x\n")
    assert run.rankings == {"q": ["b", "a", "c"]}
    assert "Ranks and scores disagree" in score_run({"q": {"a": True}}, run).warnings[-1]


@pytest.mark.parametrize(
    ("read", "data", "message"),
    [
        (read_qrels, b"", "no lines"),
        (read_qrels, b"q,0,a,1", "Line 1 should have 4 columns separated by spaces"),
        (read_qrels, b"query iteration document grade", "no header"),
        (read_qrels, b"q 0 a 1\nq 0 a 0", "Line 2 contradicts"),
        (read_qrels, "q 0 a 1".encode("utf-16"), "Save it as UTF-8"),
        (read_run, b"q Q0 a 1 0,5 x", "with a point"),
        (read_run, b"q Q0 a 1 2 x\nq Q0 a 2 1 x", "Line 2 lists a for q again"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(read, data, message):
    with pytest.raises(TrecError, match=message):
        read(data)


def test_leaving_a_query_out_of_the_run_does_not_pay():
    qrels = read_qrels(b"easy 0 a 1\nhard 0 b 1\nempty 0 c 0")
    score = score_run(qrels, read_run(b"easy Q0 a 1 1 x\nother Q0 a 1 1 x"))
    assert score.per_query == {"easy": 0, "hard": 1}
    assert score.warnings == [
        "Queries missing from the run, scored as 1: 1.",
        "Queries missing from the qrels, left out: 1.",
        "Queries without a relevant document, left out: 1.",
    ]
