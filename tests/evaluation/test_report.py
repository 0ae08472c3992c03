import csv
import io
import json
from functools import partial
from statistics import fmean

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.scoring.runs import score_run
from evaluation.scoring.trec import read_qrels, read_run
from evaluation.studies import all_queries
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.neighbours import neighbours
from retrieval.similarity.saved_measures import measure_named
from tests.evaluation.designs import design
from tests.evaluation.studies import Guest, text, values


def table(researcher, name, **query):
    return list(csv.DictReader(io.StringIO(researcher.download(f"{name}.csv", **query))))


def alike(researcher):
    return lambda query, photo: researcher.colour(query) == researcher.colour(photo)


def by_the_book(hits, relevant, cutoff):
    """NMRR from a list of which results are relevant."""
    ranks = [place + 1 for place, hit in enumerate(hits[:cutoff]) if hit]
    ranks += [1.25 * cutoff] * (relevant - len(ranks))
    return (fmean(ranks) - 0.5 - relevant / 2) / (1.25 * cutoff - 0.5 - relevant / 2)


def exported_score(researcher, condition, adapted=None):
    qrels, run = (
        researcher.download(f"{condition.pk}.{kind}").encode() for kind in ("qrels", "run")
    )
    return score_run(read_qrels(qrels), read_run(run), adapted).anmrr


def test_only_what_is_judged_in_full_is_scored(researcher):
    study = researcher.open()
    assert [row["ANMRR"] for row in table(researcher, "accuracy")] == ["", ""]
    Guest(researcher.invite("judging")).judge(study, alike(researcher), sheets=2)
    judged = set(study.judgements.values_list("query__photo", flat=True))
    for condition, row in zip(study.conditions.all(), table(researcher, "accuracy"), strict=True):
        hits = [
            [alike(researcher)(query, photo) for photo in researcher.lists()[condition.name, query]]
            for query in judged
        ]
        expected = fmean(by_the_book(each, 4, 4) for each in hits)
        assert (row["Queries"], float(row["Judged"])) == ("2", pytest.approx(1 / 3))
        assert float(row["ANMRR"]) == pytest.approx(expected)
        assert float(row["Precision at 4"]) == pytest.approx(fmean(map(fmean, hits)))
        assert exported_score(researcher, condition, adapted=4) == pytest.approx(expected)
    unjudged = study.queries.exclude(photo__in=judged).first()
    assert "not judged in full" in text(researcher.get(f"queries/{unjudged.pk}/"))


def test_judges_are_merged_by_majority(researcher):
    study = researcher.open()
    link = researcher.invite("judging")
    for says, anmrr in [(True, 0), (False, 1), (True, 0)]:
        Guest(link).judge(study, lambda query, photo, says=says: says)
        assert [float(row["ANMRR"]) for row in table(researcher, "accuracy")] == [anmrr] * 2
    assert "they agree 33\N{NO-BREAK SPACE}% of the time" in text(researcher.get("report/"))


def test_standard_form_looks_past_k_and_counts_relevant_photos_per_subset(researcher):
    conditions = [{"measure": "cophir"}, {"measure": "cophir", "size": 9}]
    study = researcher.open(conditions=conditions, truth="folders", k=2)
    for condition, row in zip(study.conditions.all(), table(researcher, "accuracy"), strict=True):
        subset = study.collection.photos[: condition.size]
        hits = [
            [
                alike(researcher)(query.photo_id, photo)
                for photo in neighbours(query.photo_id, BUILT_IN["cophir"], 17).ids
                if photo in subset
            ]
            for query in study.queries.all()
        ]
        most = max(map(sum, hits))
        expected = fmean(by_the_book(h, sum(h), min(4 * sum(h), 2 * most)) for h in hits if any(h))
        assert float(row["Standard ANMRR"]) == pytest.approx(expected)
        assert exported_score(researcher, condition) == pytest.approx(expected)


def test_exported_qrels_can_be_the_ground_truth_of_an_open_study(researcher):
    researcher.open(truth="folders")
    expected, qrels = table(researcher, "accuracy"), researcher.download("all.qrels")
    researcher.open()
    upload = SimpleUploadedFile("truth.qrels", f"{qrels}{qrels.split()[0]} 0 lost.png 1".encode())
    assert "left out: lost.png" in text(researcher.post("edit/", **design(qrels=upload)))
    assert table(researcher, "accuracy") == expected


def test_qrels_choose_the_queries_and_may_name_photos_loosely(researcher):
    qrels = b"red00 0 red/red01.png 1\nred00 0 RED02.PNG 2\nred00 0 red00 1\nred00 0 blue00 0"
    query = researcher.open(qrels=SimpleUploadedFile("q", qrels)).queries.get()
    assert query.relevant == sorted(researcher.photos[f"red/red0{n}.png"].pk for n in (1, 2))


def test_the_baseline_can_be_chosen_and_categories_add_up(researcher):
    study = researcher.open(truth="folders")
    researcher.post("queries/", **{str(query.pk): "food" for query in study.queries.all()[:2]})
    first, second = table(researcher, "accuracy")
    turned, _ = table(researcher, "accuracy", baseline=study.conditions.last().pk)
    assert first["Improved"] == ""
    assert (turned["Improved"], turned["p"]) == (second["Worsened"], second["p"])
    categories = table(researcher, "categories")
    assert "Food" in [row["Category"] for row in categories]
    weighted = sum(float(row["Share"]) * float(row["cophir"]) for row in categories)
    assert weighted == pytest.approx(float(first["ANMRR"]))


def test_names_stay_text_in_spreadsheets_and_pages(researcher):
    study = researcher.open(truth="folders")
    study.conditions.filter(name="cophir").update(name="=<b>1")
    Guest(researcher.invite()).rate(3)
    assert table(researcher, "accuracy")[0]["Condition"] == "'=<b>1"
    assert "<b>" not in researcher.get("report/").text


def test_fitted_weights_are_saved_judged_and_scored_on_the_other_half(researcher):
    study = researcher.open(query_count=12, k=6)
    start = study.conditions.first()
    assert "this has 0" in text(researcher.post("weights/", condition=start.pk, name="fitted"))
    judge = Guest(researcher.invite("judging"))
    judge.judge(study, alike(researcher))
    before = table(researcher, "accuracy")
    assert "built-in" in text(researcher.post("weights/", condition=start.pk, name="Cophir"))
    researcher.post("weights/", condition=start.pk, name="fitted")
    fitted = study.conditions.get(name="fitted")
    assert measure_named("fitted").weights != BUILT_IN["cophir"].weights
    assert len(fitted.training) == 6

    queued = study.judgements.count()
    if study.pictures.filter(state="new").exists():
        researcher.approve()
    judge.judge(study, alike(researcher))
    assert study.judgements.count() > queued
    expected = fmean(
        by_the_book([alike(researcher)(row.query.photo_id, photo) for photo in row.photos], 6, 6)
        for row in fitted.lists.exclude(query__in=fitted.training)
    )
    _, row = table(researcher, "fitted")
    assert (row["Queries"], float(row["ANMRR"])) == ("6", pytest.approx(expected))
    assert table(researcher, "accuracy") == before
    assert "The weights" in text(researcher.get("weights/"))

    guest = Guest(researcher.invite())
    while values(guest.look(), "position"):
        guest.rate("")
    assert study.trials.count() == 24


def test_no_count_of_queries_grows_with_a_study(researcher):
    def counts(**size):
        study = researcher.open(**size)
        guest, judge = Guest(researcher.invite()), Guest(researcher.invite("judging"))
        for _ in range(size["k"] // 2):
            guest.rate(2)
        judge.judge(study, alike(researcher), sheets=size["query_count"] - 1)
        pages = ["", "queries/", f"queries/{study.queries.first().pk}/", "pictures/", "report/"]
        pages += ["weights/", "answers.csv", "judgements.csv", "all.qrels"]
        pages += [f"{study.conditions.first().pk}.run"]
        looks = [guest.look, judge.look, partial(judge.look, saved="")]
        for look in looks + [partial(researcher.download, page) for page in pages]:
            look()
            with CaptureQueriesContext(connection) as queries:
                look()
            yield len(queries)

    assert list(counts(query_count=2, k=2)) == list(counts(query_count=8, k=6))


def test_the_command_for_all_queries_agrees_with_a_study(researcher, monkeypatch):
    researcher.open(truth="folders", query_count=18)
    for options, searched_from in [([], 50), (["--category", "^[a-z]+"], 0)]:
        monkeypatch.setattr(all_queries, "_SEARCHED_FROM", searched_from)
        arguments = [researcher.library.folder, "-k4", "--measure=cophir", "--json", *options]
        call_command("compare_measures", *arguments, stdout=(output := io.StringIO()))
        (found,), row = json.loads(output.getvalue()), table(researcher, "accuracy")[0]
        expected = [float(row[name]) for name in ("ANMRR", "Standard ANMRR", "Precision at 4")]
        assert [found["adapted"], found["standard"], found["precision"]] == pytest.approx(expected)


def test_score_gives_the_worked_example_or_one_line(product, tmp_path):
    ranks = {"A": [1, 3, 8, 20], "B": [2], "C": [9, 50]}
    qrels, run = tmp_path / "qrels", tmp_path / "run"
    qrels.write_text("".join(f"{q} 0 d{rank} 1\n" for q in ranks for rank in ranks[q]))
    run.write_text("".join(f"{q} Q0 d{n} {n} {1 / n} x\n" for q in ranks for n in range(1, 51)))
    assert product.json("score", qrels, run) == {
        "anmrr": pytest.approx(0.55),
        "per_query": pytest.approx({"A": 0.4, "B": 0.25, "C": 1}),
    }
    assert f"{run}: Line 1 should have 4 columns" in product.refusal("score", run, qrels)
