"""What `interfaces` times of studies, the survey, Insights, Duplicates and range queries.

The study has the default design: 50 queries, 30 results and two conditions. 50 made-up
participants have each given their 15 grades, and three made-up judges have judged every result.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import client
from benchmarks.photos import SCRATCH, collection
from benchmarks.timing import command_seconds
from tests.evaluation.designs import design
from tests.product import Product

URLS = {
    "Page: similar, within a distance": "/similar/?photo={photo}&measure=cophir&radius=1.2",
    "Page: similar, to choose a photo": "/similar/",
    "Page: duplicates": "/similar/duplicates/",
    "Page: insights, distances": "/insights/distances/",
    "Page: insights, predictions": "/insights/predictions/",
    "Page: studies": "/studies/",
    "Page: new study": "/studies/new/",
    "Page: study": "/studies/1/",
    "Page: study, queries": "/studies/1/queries/",
    "Page: study, one query": "/studies/1/queries/{low}/",
    "Page: study, pictures": "/studies/1/pictures/",
    "Page: study, report": "/studies/1/report/",
    "Page: study, weights": "/studies/1/weights/",
    "Page: study, draft with chosen queries": "/studies/2/edit/",
    "Page: survey": "/survey/survey/",
    "Page: judging": "/survey/judging/?skip={low}",
    "Page: judging, in the admin": "/admin/evaluation/study/1/judge/?skip={low}",
    "File: study, ratings": "/studies/1/answers.csv",
    "File: study, qrels": "/studies/1/all.qrels",
    "File: study, run": "/studies/1/1.run",
    "File: duplicates": "/similar/duplicates.csv",
    "File: distances": "/insights/distances/correlations.csv",
    "File: experiments": "/insights/predictions/queries.csv",
    "API: similar, within a distance": "/api/v1/photos/{photo}/similar?measure=cophir&radius=1.2",
    "API: measures": "/api/v1/measures",
    "API: studies": "/api/v1/studies",
    "API: study results": "/api/v1/studies/1/results",
}
_COOKIE = "benchmark"
_RECORDS = 1_000


@contextmanager
def serving(product: Product) -> Iterator[client.Client]:
    """A client who also takes part in the survey that `furnish_once` has opened."""
    with client.serving(product) as signed_in:
        signed_in.headers["Cookie"] += f"; tessera_participant={_COOKIE}"
        yield signed_in


def time_commands(product: Product) -> dict[str, float]:
    """Milliseconds from start to finish, once each: some take a minute."""
    furnish_once(product)
    photos = sorted(collection("make3d/images").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        qrels, run, records = (Path(scratch) / name for name in ("qrels", "run", "records"))
        results = [(query, rank) for query in range(50) for rank in range(1000)]
        qrels.write_text("".join(f"{q} 0 d{rank} 1\n" for q, rank in results[::7]))
        run.write_text("".join(f"{q} Q0 d{rank} {rank} {-rank} x\n" for q, rank in results))
        records.mkdir()
        record = product.run("describe", photos[0], "--xml").stdout
        for number in range(_RECORDS):
            name = f"{Path(scratch).name}-{number}"
            (records / f"{name}.xml").write_text(record.replace(photos[0].stem, name))
        commands = {
            "describe, 100 photos": ["describe", *photos[:100]],
            "similar, within a distance": [
                "similar",
                photos[1],
                "--measure=cophir",
                "--radius=1.5",
            ],
            "score, 50 queries of 1,000 results": ["score", qrels, run],
            "compare_measures, 800 photos": [
                "compare_measures",
                SCRATCH / "real" / "others",
                "--category=^[a-z]+|^.",
            ],
            "distance_statistics": ["distance_statistics"],
            "duplicates": ["duplicates"],
            "experiments": ["experiments"],
            f"import_cophir, {_RECORDS:,} records": ["import_cophir", records],
            "import_cophir --remove-all": ["import_cophir", "--remove-all"],
        }
        times = {name: 1000 * command_seconds(product, *words) for name, words in commands.items()}
    return times | {"Preparing a study (a job)": float(_in_home(product, "prepare"))}


def furnish_once(product: Product) -> None:
    """Before any other study is made, as the addresses above name these by id."""
    if not (furnished := product.home / "furnished").exists():
        _in_home(product, "furnish")
        furnished.touch()


def _in_home(product: Product, action: str) -> str:
    variables = {"TESSERA_HOME": str(product.home), "DJANGO_SETTINGS_MODULE": "cbir_site.settings"}
    command = [sys.executable, "-m", __name__, action]
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def _drafted(**fields: object):
    from evaluation.models import Study
    from evaluation.studies.design import DesignForm
    from retrieval.library import jobs

    conditions = [{"measure": "cophir"}, {"measure": "default"}]
    data = design(conditions, query_count=50, k=30, ratings=15, **fields)
    form = DesignForm(data, None, study=Study())
    assert form.is_valid(), form.errors
    form.save()
    jobs.drain("benchmark")
    return Study.objects.get(pk=form.study.pk, prepared_revision__gt=0)


def _furnish() -> None:
    from evaluation.experiments import running
    from evaluation.studies import lifecycle
    from evaluation.survey import invitations, judging, participants, rating
    from retrieval.library import jobs
    from retrieval.library.pictures import keep_previews
    from retrieval.similarity import reports
    from retrieval.similarity.duplicates import find_duplicates
    from retrieval.similarity.insights import measure_distances

    study, draw = _drafted(), random.Random(0)
    lifecycle.open_study(study, study.revision)
    keep_previews.jobs.delete()  # Most of the photos have no file.
    for kind in ("survey", "judging"):
        study.invitations.create(kind=kind, digest=invitations.digest(kind))
    for number in range(50):
        participant = participants.join(study, f"participant {number}")
        while turn := rating.current_turn(study, participant):
            rating.answer(participant, turn.position, draw.randint(1, 6))
    pools = judging.pools(study)
    for number in range(3):
        judge = participants.join(study, f"judge {number}")
        for query in study.queries.all():
            pool = sorted(pools[query.pk])
            judging.record(judge, query, pool, draw.sample(pool, len(pool) // 2))
    participants.join(study, invitations.digest(_COOKIE))
    participants.join(study, "user 1")
    _drafted(chosen="\n".join(f"{number}.jpg" for number in range(100, 200, 2)))
    reports.begin(find_duplicates)
    reports.begin(measure_distances)
    running.begin()
    jobs.drain("benchmark")


def _prepare() -> None:
    start = time.perf_counter()
    study = _drafted()
    print(1000 * (time.perf_counter() - start))
    study.delete()


if __name__ == "__main__":
    import django

    django.setup()
    {"furnish": _furnish, "prepare": _prepare}[sys.argv[1]]()
