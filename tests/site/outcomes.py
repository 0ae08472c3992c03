"""What a library that real processes work on looks like from outside."""

import json
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.product import eventually

PHOTOS = 80


def thumbnails(product):
    return list(product.home.glob("thumbnails/*/*.jpg"))


def wait_for_mid_run(product):
    eventually(lambda: len(thumbnails(product)) >= 25)  # One batch is stored by then.


def assert_whole(product, count=PHOTOS):
    """Every photo is indexed exactly once, all is consistent, and no job is left."""
    assert product.json("verify")["problems"] == []
    counts = "[Photo.objects.count(), File.objects.filter(status='ready').count()"
    counts += ", Feature.objects.filter(name='backbone').count(), Job.objects.count()]"
    assert product.evaluate(counts) == [count, count, count, 0]


def browser():
    return build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))


def fetch_json(url, token=""):
    request = Request(url, headers={"Authorization": f"Bearer {token}"})
    with browser().open(request, timeout=60) as response:
        return json.load(response)


def searched(url, token):
    return fetch_json(f"{url}/api/v1/query?q=sky+0-100", token)["searched"]
