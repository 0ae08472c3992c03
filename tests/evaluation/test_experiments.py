import csv
import io

import numpy as np
import pytest
from django.urls import reverse

from evaluation.experiments import running
from evaluation.experiments.trials import ENOUGH_RELEVANT, jackknife, trials
from retrieval.concepts.prediction.binomial import Distribution
from retrieval.concepts.prediction.candidates import Goal


def test_simulated_retrievals_average_out_to_the_prediction():
    counts = np.random.default_rng(0).integers(-100, 100, 500).clip(0)
    informed = [t for t in trials("sky", counts, seed=0) if t.distribution is Distribution.COMPLETE]
    assert len({trial.setting for trial in informed}) == 30
    assert min(trial.setting.relevant for trial in informed) >= ENOUGH_RELEVANT
    assert max(trial.error.max() for trial in informed) < 0.01
    joint, typed = (
        np.mean([trial.mean for trial in informed if trial.goal is goal])
        for goal in (Goal.JOINT, Goal.AS_TYPED)
    )
    assert joint > typed + 0.1


def test_the_jackknife_of_a_mean_is_unbiased_and_gives_its_standard_error():
    values = np.array([1.0, 2.0, 6.0])
    bias, deviation = jackknife(values.mean(), (values.sum() - values) / 2)
    assert (bias, deviation) == pytest.approx((0, values.std(ddof=1) / np.sqrt(3)))


def test_without_labels_the_page_says_what_to_do(owner):
    page = owner.post(reverse("experiments:run"), follow=True)
    assert "import labels" in page.text
    assert not running.run_experiments.jobs.exists()
    assert owner.get(reverse("experiments:csv", args=["table-1"])).status_code == 404


def test_the_report_has_the_papers_tables_with_charts_and_csv(library, owner):
    library.add_demo(12)
    owner.post(reverse("experiments:run"))
    library.work()
    page = owner.get(reverse("experiments:report")).text
    for title in [
        "The 120 simulated",
        "Table 1",
        "Table 2",
        "Table 3",
        "jackknife",
        "Real detectors",
    ]:
        assert title in page
    assert page.count('class="chart"') == 10

    def table(name):
        content = b"".join(owner.get(reverse("experiments:csv", args=[name])).streaming_content)
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    uniform = next(row for row in table("table-2") if row["Distribution"] == "uniform")
    assert (uniform["S"], uniform["Predicted precision"]) == ("18–34", "0.8545")
    assert sum(int(row["sky"]) for row in table("distributions")) == 12
    assert len(table("queries")) == 120 * 4
