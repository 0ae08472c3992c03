"""The admin's slowest list with a million photos, against the same list with a thousand.

Every list’s processor time and rows go to standard error. A tenth of the photos have a label.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

from benchmarks.libraries import add_photos
from benchmarks.result import Result

SIZES = (1_000, 1_000_000)
LISTS = (
    "library/photo/",
    "library/photo/?p=10",
    "library/photo/?labelled=1",
    "library/photo/?labelled=no",
    "library/photo/?category=food",
    "library/photo/?origin__exact=2",
    "library/photo/?listed__exact=0",
    "library/photo/?q=img",
    "library/photo/?q=tag7x",
    "library/photo/?q=2",
    "library/photo/?q=10",
    "concepts/label/?q=img",
    "concepts/label/?q=tag0x",
    "concepts/label/",
    "concepts/label/?concept__id__exact=1",
    "concepts/label/?method__exact=painted",
    "concepts/label/?choice__exact=hard",
    "concepts/concept/",
    "concepts/detector/",
    "similarity/savedmeasure/",
)
RARE_WORDS = ("library/photo/?q=777", "library/photo/?q=zebra", "concepts/label/?q=zebra")
FILTERED_WORDS = (
    "library/photo/?q=img&labelled=1",
    "library/photo/?q=tag0x&labelled=1",
    "library/photo/?q=2&labelled=1",
    "library/photo/?q=2&labelled=no",
    "library/photo/?q=img&category=food",
    "library/photo/?q=tag7x&origin__exact=2",
    "concepts/label/?q=tag0x&concept__id__exact=1",
    "concepts/label/?q=img&choice__exact=hard",
)
# Tens of thousands have the word, as many pass the filter, and none of the newest do both.
SELDOM_MET = (
    "library/photo/?q=tag7x&labelled=1",
    "library/photo/?q=tag0x&labelled=no",
    "concepts/label/?q=tag7x",
    "concepts/label/?q=10",
    "concepts/label/?q=2",
    "concepts/label/?q=2&concept__id__exact=1",
)
GROUPS = {
    "admin-lists": LISTS,
    "admin-rare-word": RARE_WORDS,
    "admin-filtered-word": FILTERED_WORDS,
    "admin-seldom-met": SELDOM_MET,
}


def admin_lists() -> list[Result]:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "benchmarks.admin_lists", home]
        times = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    results = []
    for name, pages in GROUPS.items():
        few, many = max((times[page] for page in pages), key=lambda pair: pair[1])
        results.append(Result(name, many, few, "ms"))
    return results


def _measure(folder: str) -> dict[str, list[float]]:
    os.environ |= {"TESSERA_HOME": folder, "DJANGO_SETTINGS_MODULE": "cbir_site.settings"}
    import django

    django.setup()
    from django.test import Client

    from cbir_site.sign_in import ensure_user
    from retrieval.access import Role
    from retrieval.library import home

    home.prepare()
    client = Client(headers={"host": "localhost"})
    client.force_login(ensure_user("owner", Role.OWNER))

    def milliseconds(page: str) -> float:
        start = time.process_time()
        assert client.get(f"/admin/{page}").status_code == 200
        return 1000 * (time.process_time() - start)

    times: dict[str, list[float]] = {page: [] for pages in GROUPS.values() for page in pages}
    lines = dict.fromkeys(times, "")
    for first, last in zip((0, *SIZES), SIZES, strict=False):
        _add_rows(first + 1, last)
        for page, taken in times.items():
            taken.append(min(milliseconds(page) for _ in range(4)))
            rows = client.get(f"/admin/{page}").text.count('class="action-select"')
            lines[page] += f"{taken[-1]:8.0f} ms, {rows:2} rows"
    for page, line in lines.items():
        print(f"{page:46}{line}", file=sys.stderr)
    return times


def _add_rows(first: int, last: int) -> None:
    from django.db import connection

    from retrieval.concepts.models import LabelRevision

    add_photos(first, last)
    with connection.cursor() as cursor:
        cursor.execute(_ADD_LABELS, [first])
    for concept in (1, 2):
        LabelRevision(concept_id=concept).save()


_ADD_LABELS = """
    INSERT INTO concepts_label (photo_id, concept_id, patches, presence, method, choice, saved_at,
                                version)
    SELECT id, 1 + id / 10 %% 2, zeroblob(100), 0, 'imported', 'bulk', datetime('now'), 1
    FROM library_photo WHERE id >= %s AND id %% 10 = 0
"""

BENCHMARKS = {"admin-lists": admin_lists}

if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1])))
