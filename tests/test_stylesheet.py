import re
from urllib.parse import urljoin


def test_a_page_needs_one_stylesheet_which_is_kept_and_finds_its_pictures(client, library):
    (address,) = re.findall(r'rel="stylesheet" href="(.+?)"', client.get("/sign-in/").text)
    sheet = client.get(address)
    assert "immutable" in sheet["Cache-Control"]
    assert "Cookie" not in sheet.get("Vary", "")
    assert "--accent:" in sheet.text
    assert "@import" not in sheet.text
    (picture, *_) = re.findall(r'url\("(.+?)"\)', sheet.text)
    assert client.get(urljoin(address, picture)).status_code == 200
