"""A whole study on a real server: through Chromium, and then with a crowd."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from threading import Barrier
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect
from scipy import stats

from tests.accessibility import assert_accessible
from tests.evaluation.studies import swatches


@pytest.fixture
def study(product, page, tmp_path):
    """The owner's page, on the overview of a study that they have just opened."""
    for name, image in swatches().items():
        (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(path)
    product.json("index", tmp_path / "photos")
    with product.started() as server:
        page.set_default_timeout(120_000)
        page.goto(server.link)
        page.get_by_role("link", name="Studies").click()
        page.get_by_role("link", name="New study").click()
        fields = {"Name": "Colours", "Ratings per": "4", "Random queries": "3", "Results per": "5"}
        for label, value in fields.items():
            page.get_by_label(label).fill(value)
        assert_accessible(page)
        page.get_by_role("button", name="Save and search").click()
        page.get_by_role("link", name="Preview the pictures").click()
        page.get_by_role("button", name="Open the study").click()
        yield page


def invite(page, whom):
    page.get_by_role("button", name=f"Invite {whom}").click()
    page.wait_for_load_state()
    return page.locator(".invitation a").last.get_attribute("href")


def guest(page, link):
    phone = page.context.browser.new_page(viewport={"width": 390, "height": 780})
    phone.goto(link)
    phone.get_by_role("button", name="Start").click()
    return phone


def spreadsheet(page, address):
    return list(csv.DictReader(io.StringIO(page.request.get(address).body().decode("utf-8-sig"))))


def shown_table(page, name):
    header, *rows = (row.split("\t") for row in page.locator(f"#{name} tr").all_inner_texts())
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def test_two_participants_and_a_judge_lead_to_the_report(study):
    address, link = study.url, invite(study, "participants")
    given = [[3, 4, 3, 2], [4, 3, 3, 4]]
    for grades in given:
        phone = guest(study, link)
        for done, grade in enumerate(grades):
            expect(phone.get_by_text(f"{4 - done} left")).to_be_visible()
            phone.reload()
            if done:
                phone.keyboard.press(str(grade))
            else:
                assert phone.evaluate("document.documentElement.scrollWidth") <= 390
                assert_accessible(phone)
                phone.get_by_role("button", name=str(grade)).click()
        expect(phone.get_by_role("heading", name="Thank you")).to_be_visible()

    judge = guest(study, invite(study, "judges"))
    for left in (3, 2, 1):
        expect(judge.get_by_text(re.compile(f"{left} photos? left"))).to_be_visible()
        judge.get_by_role("button", name="Tick all").click()
        for box in judge.get_by_role("checkbox").all()[left + (left == 1) :]:
            box.uncheck()
        judge.get_by_role("button", name="Save and go on").click()
    judge.get_by_role("link", name="Correct an answer").click()
    assert_accessible(judge)
    judge.get_by_role("link", name="Answer 3").click()
    judge.get_by_role("checkbox").first.uncheck()
    judge.get_by_role("button", name="Save the correction").click()
    expect(judge.get_by_role("heading", name="Thank you")).to_be_visible()

    answers = spreadsheet(study, f"{address}answers.csv")
    assert [int(row["grade"]) for row in answers] == given[0] + given[1]
    judged = spreadsheet(study, f"{address}judgements.csv")
    relevant = {(row["query"], row["photo"]) for row in judged if row["relevant"] == "1"}
    assert len(relevant) == 6

    study.get_by_role("link", name="Report", exact=True).click()
    assert_accessible(study)
    runs = study.get_by_role("link", name="TREC run").evaluate_all("all => all.map(a => a.href)")
    for name, run in zip(["cophir", "default"], runs, strict=True):
        grades = [int(row["grade"]) for row in answers if row["condition"] == name]
        row = shown_table(study, "satisfaction")[name]
        error = max(stats.sem([fmean(grades[:2]), fmean(grades[2:])]), stats.sem(grades))
        low = max(1, fmean(grades) - 12.706 * error)
        assert (row["Answers"], row["Participants"]) == ("4", "2")
        assert (row["Mean"], row["95 % from"]) == (f"{fmean(grades):.2f}", f"{low:.2f}")

        results = [line.split() for line in study.request.get(run).text().splitlines()]
        ranks = [int(r[3]) if (r[0], r[2]) in relevant else 1.25 * 5 for r in results]
        anmrr = (fmean(ranks) - 3) / (1.25 * 5 - 3)
        assert float(shown_table(study, "accuracy")[name]["ANMRR"]) == pytest.approx(
            anmrr, abs=6e-4
        )

    study.locator("#queries a").first.click()
    assert_accessible(study)


def test_fifty_participants_at_once_lose_no_answer(study):
    link, together = invite(study, "participants"), Barrier(50)

    def take_part(number):
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())

        def submit(page, **fields):
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', page))
            return browser.open(link, urlencode(hidden | fields).encode(), 120).read().decode()

        together.wait()
        page = submit(browser.open(link, timeout=120).read().decode(), start="")
        grades = [1 + number // 6**place % 6 for place in range(4)]
        for grade in grades:
            page = submit(page, grade=grade)
        assert "Thank you" in page
        return grades

    with ThreadPoolExecutor(50) as crowd:
        given = list(crowd.map(take_part, range(50)))
    stored = {}
    for row in (answers := spreadsheet(study, f"{study.url}answers.csv")):
        stored.setdefault(row["participant"], []).append(int(row["grade"]))
    assert sorted(stored.values()) == sorted(given)
    assert sum(row["condition"] == "cophir" for row in answers) == 100
