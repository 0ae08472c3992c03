"""A number too long for the database, wherever an address can hold one, is no server error."""

from itertools import product

from tests.site.doors import doors
from tests.site.test_doors import client_of, knock, site  # noqa: F401

LONG = "9" * 30


def test_no_path_fails_on_a_long_id(site):  # noqa: F811
    client, real = client_of("owner", site), site["pk"][0]
    client.raise_request_exception = False
    urls = {door.url for door in doors(site | {"pk": [real, LONG]}) if LONG in door.url}
    assert len(urls) > 30
    knocks = product(["GET", "POST"], sorted(urls))
    assert [each for each in knocks if knock(client, *each).status_code >= 500] == []
