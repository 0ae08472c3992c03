import io
from collections import Counter
from datetime import timedelta

from django.test import Client
from django.utils import timezone
from PIL import Image

from evaluation.survey import judging
from evaluation.survey.participants import POSTS_PER_MINUTE
from tests.evaluation.studies import Guest, text, values


def grades(study):
    answered = study.trials.exclude(answered_at=None).order_by("pk")
    return list(answered.values_list("grade", flat=True))


def test_reloads_and_double_clicks_count_once_and_skips_not_at_all(researcher):
    study = researcher.open()
    link = researcher.invite()
    assert "Start" in text(Client().get(link))
    assert not study.participants.exists()
    guest = Guest(link)
    guest.client.post(link, {"start": ""})
    first = guest.look()
    assert first.context["turn"] == guest.look().context["turn"]
    for grade in (2, 5):
        guest.client.post(link, {"position": values(first, "position"), "grade": grade})
    guest.rate("")
    assert guest.rate(7).status_code == 400
    assert "3 left" in text(guest.look())
    for grade in (1, 6, 3):
        guest.rate(grade)
    assert "Thank you" in text(guest.look())
    assert grades(study) == [2, None, 1, 6, 3]
    assert study.participants.count() == 1
    rated = study.trials.exclude(grade=None).values_list("results__condition__name", flat=True)
    assert Counter(rated) == {"cophir": 2, "learned": 2}


def test_participants_get_this_studys_pictures_and_nothing_else(researcher):
    other = researcher.open(seed=5)
    study = researcher.open()
    guest = Guest(researcher.invite())
    page = guest.look()
    digests = [photo.digest[:12] for photo in researcher.photos.values()]
    for secret in ["cophir", "learned", "Colours", ".png", "/library/", *digests]:
        assert secret not in page.text
    picture = guest.client.get(f"{guest.link}{page.context['query'].pk}.jpg")
    with Image.open(io.BytesIO(picture.content)) as image:
        assert not {"exif", "xmp", "comment", "icc_profile"} & image.info.keys()
    assert guest.client.get(f"{guest.link}{other.pictures.first().pk}.jpg").status_code == 404
    for url in (study.get_absolute_url(), page.context["query"].photo.thumbnail_url, "/"):
        assert guest.client.get(url).url.startswith("/sign-in/")


def test_a_link_stops_when_it_is_revoked_or_expires_or_the_study_closes(researcher):
    study = researcher.open()
    guest = Guest(researcher.invite())
    answer = {"position": values(guest.look(), "position"), "grade": 1}
    picture = f"{study.pictures.first().pk}.jpg"

    def is_shut():
        statuses = guest.client.post(guest.link, answer), guest.client.get(guest.link + picture)
        return [each.status_code for each in statuses] == [410, 410] and not grades(study)

    researcher.post("close/")
    assert is_shut()
    researcher.post("reopen/")
    researcher.post(f"invitations/{study.invitations.get().pk}/revoke/")
    assert is_shut()
    guest.link = researcher.invite()
    study.invitations.update(expires_at=timezone.now())
    assert is_shut()
    assert guest.client.get("/survey/mistyped/").status_code == 404
    guest.link = researcher.invite()
    guest.client.post(guest.link, answer)
    assert grades(study) == [1]


def test_posts_past_the_rate_are_refused_for_that_participant_only(researcher):
    study = researcher.open()
    link = researcher.invite()
    hasty, calm = Guest(link), Guest(link)
    for _ in range(POSTS_PER_MINUTE):
        assert hasty.client.post(link, {"position": 99, "grade": 1}).status_code == 302
    assert hasty.rate(6).status_code == 429
    calm.rate(2)
    study.participants.update(minute_began=timezone.now() - timedelta(minutes=1))
    hasty.rate(3)
    assert sorted(grades(study)) == [2, 3]


def test_a_picture_withdrawn_from_an_open_study_is_shown_no_more(researcher):
    study = researcher.open(ratings=12)
    guest, frozen = Guest(researcher.invite()), researcher.lists()
    withdrawn = guest.look().context["results"][0]
    researcher.post("pictures/", pictures=[withdrawn.pk])
    assert guest.client.get(f"{guest.link}{withdrawn.pk}.jpg").status_code == 404
    while values(page := guest.look(), "position"):
        assert f'"{withdrawn.pk}.jpg"' not in page.text
        guest.rate(1)
    assert researcher.lists() == frozen
    assert set(grades(study)) == {1}


def test_judges_see_each_pooled_pair_once(researcher):
    study = researcher.open()
    judge = Guest(researcher.invite("judging"))
    sheet = judge.look()
    assert values(judge.look(skip=1), "query") != values(sheet, "query")
    post = {"query": values(sheet, "query"), "shown": values(sheet, "shown")}
    judge.client.post(judge.link, post)
    judge.client.post(judge.link, post)
    judge.judge(study, lambda query, photo: False)
    pool = {(query, photo) for (_, query), photos in researcher.lists().items() for photo in photos}
    assert sorted(study.judgements.values_list("query__photo", "photo")) == sorted(pool)
    assert not study.judgements.filter(relevant=True).exists()


def test_a_judge_corrects_their_own_saved_answers_and_nobody_elses(researcher, monkeypatch):
    monkeypatch.setattr(judging, "SHEET", 3)
    study = researcher.open()
    link = researcher.invite("judging")
    other, judge = Guest(link), Guest(link)
    for each in (other, judge):
        each.judge(study, lambda query, photo: True)
    pairs = study.judgements.count() // 2
    assert "Correct an answer" in text(judge.look())

    for number, _ in judge.look(saved="").context["saved"]:
        sheet = judge.look(saved=number)
        shown = values(sheet, "shown")
        assert sheet.text.count(" checked") == len(shown) <= 3
        judge.client.post(
            f"{link}?saved={number}", {"query": values(sheet, "query"), "shown": shown}
        )
        assert " checked" not in judge.look(saved=number).text
    said = Counter(study.judgements.order_by("judge").values_list("judge", "relevant"))
    assert [(relevant, n) for (_, relevant), n in said.items()] == [(True, pairs), (False, pairs)]


def test_a_withdrawn_picture_is_not_among_the_answers_to_correct(researcher):
    study = researcher.open()
    judge = Guest(researcher.invite("judging"))
    withdrawn = values(judge.look(), "shown")[0]
    judge.judge(study, lambda query, photo: True, sheets=1)
    researcher.post("pictures/", pictures=[withdrawn])
    shown = values(judge.look(saved=1), "shown")
    assert shown
    assert withdrawn not in shown


def test_no_number_in_a_request_breaks_a_page(researcher):
    study = researcher.open()
    judge, guest = Guest(researcher.invite("judging")), Guest(researcher.invite())
    sheet = {"query": values(judge.look(), "query"), "shown": values(judge.look(), "shown")}
    for number in ("9" * 20, "9" * 5000, "-1", "²", "\0"):
        assert judge.look(skip=number).status_code == judge.look(saved=number).status_code == 200
        for name in ("query", "shown", "similar"):
            assert judge.client.post(judge.link, sheet | {name: number}).status_code == 400
        assert guest.client.post(guest.link, {"position": number}).status_code == 400
        assert "Tick some" in text(researcher.post("pictures/", pictures=[number]))
        assert researcher.get("pictures/", after=number).status_code == 200
    assert not study.judgements.exists()


def test_a_survey_link_takes_no_judgements(researcher):
    study = researcher.open()
    sheet = Guest(researcher.invite("judging")).look()
    guest = Guest(researcher.invite())
    post = {"query": values(sheet, "query"), "shown": values(sheet, "shown")}
    assert guest.client.post(guest.link, post).status_code == 400
    assert not study.judgements.exists()


def test_the_owner_is_one_judge_in_the_admin_and_by_invitation(researcher):
    study = researcher.open()
    url = f"/admin/evaluation/study/{study.pk}/judge/"
    assert url in text(researcher.client.get("/admin/evaluation/study/"))
    sheet = researcher.client.get(url)
    shown = values(sheet, "shown")
    post = {"query": values(sheet, "query"), "shown": shown, "similar": shown[:1]}
    researcher.client.post(url, post | {"similar": shown})
    researcher.client.post(researcher.invite("judging"), post)
    assert Counter(study.judgements.values_list("relevant", flat=True)) == {
        True: 1,
        False: len(shown) - 1,
    }
