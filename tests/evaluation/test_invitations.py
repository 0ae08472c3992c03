import sqlite3
from contextlib import closing

from django.core import serializers
from django.test import Client

from evaluation.survey.invitations import digest
from evaluation.survey.views import COOKIE
from tests.evaluation.studies import Guest, text
from tests.product import Product

RELEASED = """
INSERT INTO evaluation_study (id, name, state, seed, query_count, chosen, k, ratings, truth,
    revision, prepared_revision, created_at)
VALUES (1, 'Colours', 'open', 1, 50, '[]', 30, 15, 'judges', 1, 1, '2026-01-01');
INSERT INTO evaluation_invitation (study_id, kind, token, revoked)
VALUES (1, 'survey', '{}', FALSE), (1, 'judging', '{}', TRUE);
"""


def test_nothing_that_is_stored_opens_a_survey_or_resumes_one(researcher):
    study = researcher.open()
    guest = Guest(researcher.invite())
    guest.rate(1)
    invitation, participant = study.invitations.get(), study.participants.get()
    stored = serializers.serialize("json", [invitation, participant])
    assert guest.link.split("/")[2] not in stored
    assert guest.client.cookies[COOKIE].value not in stored
    for value in (invitation.salt, invitation.digest):
        assert Client().get(f"/survey/{value}/").status_code == 404
    guest.client.cookies[COOKIE] = participant.key
    assert "Start" in text(guest.look())


def test_under_another_secret_key_a_link_works_unseen_and_a_new_one_resumes(researcher, settings):
    researcher.open()
    guest = Guest(researcher.invite())
    guest.rate(1)
    owner = researcher.get().context["user"]
    settings.SECRET_KEY = "that of the home which a backup was restored into"
    researcher.client.force_login(owner)
    overview = text(researcher.get())
    assert "cannot be shown again" in overview
    assert "/survey/" not in overview
    assert "3 left" in text(guest.look())
    guest.link = researcher.invite()
    assert "3 left" in text(guest.look())


def test_the_first_releases_tokens_become_their_hashes(tmp_path):
    product, tokens = Product(tmp_path / "home", {}), ["a1" * 16, "b2" * 16]
    file = product.home / "tessera.sqlite3"
    product.run("migrate", "evaluation", "0001")
    with closing(sqlite3.connect(file)) as database:
        database.executescript(RELEASED.format(*tokens))
    product.run("migrate", "evaluation")
    with closing(sqlite3.connect(file)) as database:
        rows = database.execute("SELECT digest, revoked FROM evaluation_invitation ORDER BY id")
        assert rows.fetchall() == [(digest(tokens[0]), False), (digest(tokens[1]), True)]
    assert not any(token.encode() in file.read_bytes() for token in tokens)
