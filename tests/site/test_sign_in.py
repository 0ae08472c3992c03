import time
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.test import Client

from cbir_site import passwords, sign_in
from cbir_site.models import ApiToken, PasswordAttempt
from cbir_site.tokens import issue_token, user_for_token
from retrieval.access import Role


@pytest.fixture
def ada(library):
    user = sign_in.ensure_user("ada", Role.VIEWER)
    user.set_password("right")
    user.save()
    return user


def follows(link):
    (client := Client()).get(link)
    return get_user(client).is_authenticated


def attempt(password, name="ada"):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code


def test_a_link_works_for_15_minutes_and_cannot_be_altered(ada, monkeypatch):
    link, now = sign_in.link_for(ada), time.time()
    assert not follows(link.replace("/sign-in/", "/sign-in/A"))
    monkeypatch.setattr(time, "time", lambda: now + 14 * 60)
    assert follows(link)
    monkeypatch.setattr(time, "time", lambda: now + 16 * 60)
    assert not follows(link)


def test_nobody_becomes_the_owner_by_being_called_so(library):
    namesake = sign_in.ensure_user("owner", Role.VIEWER)
    assert sign_in.owner() != namesake


def test_guessing_a_password_is_stopped_for_a_while_but_links_still_work(ada):
    assert [attempt("wrong") for _ in range(6)] == [200] * 5 + [429]
    assert attempt("right") == 429
    assert follows(sign_in.link_for(ada))
    PasswordAttempt.objects.update(made_at=ada.date_joined - timedelta(minutes=15))
    assert attempt("right") == 302


def test_the_right_password_forgives_earlier_slips(ada):
    assert [attempt(each) for each in (["wrong"] * 4 + ["right"]) * 2][-1] == 302


def test_guessing_across_names_is_stopped_too(ada, monkeypatch):
    monkeypatch.setattr(passwords, "ATTEMPTS_PER_ADDRESS", 3)
    assert [attempt("wrong", name) for name in "abcd"] == [200, 200, 200, 429]


def test_a_token_is_stored_only_as_a_hash_and_ends_with_its_user(ada):
    text = issue_token(ada)
    assert text[-20:] not in str(ApiToken.objects.values().get())
    assert (user_for_token(text), user_for_token(ApiToken.objects.get().digest)) == (ada, None)
    ada.is_active = False
    ada.save()
    assert user_for_token(text) is None


def test_tokens_are_listed_and_revoked_and_users_removed_by_command(product):
    product.json("add_user", "ada")
    product.json("token", "--name", "nightly")
    product.json("token", "--user", "ada")
    (left,) = product.json("token", "--revoke", 1)
    assert left["user"] == "ada"
    product.json("remove_user", "ada")
    assert product.json("token", "--list") == []
    assert "no user ada" in product.refusal("login_link", "ada")


def test_health_needs_no_sign_in_and_tells_of_absent_workers(library):
    answer = {"status": "degraded", "database": True, "broker": True, "workers": False}
    assert Client().get("/health/").json() == answer
