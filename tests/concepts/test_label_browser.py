"""The Label page in Chromium, against the real server and workers."""

import re

import pytest
from playwright.sync_api import expect

from retrieval.concepts.masks import region_label
from retrieval.vision.landscapes import landscape
from tests.accessibility import assert_accessible
from tests.product import Product

PHOTOS = 30
SLOW = {"timeout": 120_000}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A library of unlabelled landscapes, each named after its seed."""
    folder = tmp_path_factory.mktemp("photos")
    for seed in range(PHOTOS):
        landscape(seed).image.save(folder / f"{seed}.jpg")
    product = Product(tmp_path_factory.mktemp("home"), {"TESSERA_WORKERS": "1"})
    product.json("index", folder)
    with product.started() as server:
        yield server


@pytest.fixture
def visit(server, page):
    page.goto(server.link)
    return lambda path, page=page: page.goto(server.url + path)


def patches(page):
    pressed = page.locator("#patches button").evaluate_all("all => all.map(b => b.ariaPressed)")
    return "".join({"true": "1", "false": "0", "mixed": "?"}[each] for each in pressed)


def centre(page, patch):
    box = page.locator("#patches").bounding_box()
    row, column = divmod(patch, 10)
    return (
        box["x"] + box["width"] * (column + 0.5) / 10,
        box["y"] + box["height"] * (row + 0.5) / 10,
    )


def drag(page, first, last):
    page.mouse.move(*centre(page, first))
    page.mouse.down()
    page.mouse.move(*centre(page, last))
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page):
    with page.expect_navigation():
        press(page, "Enter")


def test_mouse_finger_and_keyboard_all_paint_and_each_stroke_can_be_undone(page, visit):
    visit("/admin/label/1/")
    guess = patches(page)
    press(page, "n")
    drag(page, 0, 9)
    drag(page, 5, 6)
    assert patches(page) == "1111100111" + "0" * 90

    press(page, "u")
    page.keyboard.down("Shift")
    drag(page, 10, 21)
    page.keyboard.up("Shift")
    assert patches(page)[10:] == "??00000000" * 2 + "0" * 70

    press(page, "p", "n")
    touch = page.context.new_cdp_session(page)
    for kind, patch in [("touchStart", 90), ("touchMove", 99), ("touchEnd", None)]:
        points = [dict(zip("xy", centre(page, patch), strict=True))] if patch else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("#patches [aria-pressed=true]")).to_have_count(10)

    page.get_by_label("Row 1, column 1", exact=True).focus()
    press(page, "Space", "ArrowDown", "Shift+ArrowRight")
    assert patches(page)[:20] == "1000000000" + "1100000000"
    assert_accessible(page)

    press(page, "a", *["Control+z"] * 9)
    assert patches(page) == guess
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_only_what_was_painted_or_is_on_view_is_saved(page, visit):
    visit("/admin/label/2/?next=/admin/label/2/")
    press(page, "2", "a", "3", "4")
    expect(page.locator("#saves")).to_have_text("Saves water, buildings.")
    save(page)
    origins = page.locator(".layers > li", has=page.locator(".tag"))
    expect(origins).to_have_text(
        [re.compile("water.*Painted", re.S), re.compile("buildings.*Pre-fill accepted", re.S)]
    )


def test_a_conflict_loses_neither_version(page, visit):
    here = "/admin/label/3/?concept=sky&next=/admin/label/3/?concept=sky"
    visit(here)
    other = page.context.browser.new_context(storage_state=page.context.storage_state()).new_page()
    visit(here, other)
    press(other, "a")
    save(other)

    press(page, "n")
    save(page)
    expect(page.get_by_text("while you were working on it")).to_be_visible()
    expect(page.get_by_role("link", name="Keep theirs")).to_be_visible()
    assert_accessible(page)
    save(page)
    assert patches(page) == "0" * 100
    with page.expect_navigation():
        page.get_by_role("button", name="Restore the previous version").click()
    assert patches(page) == "1" * 100


def test_one_key_gives_a_category_and_brings_the_next_photo(page, visit):
    visit("/admin/category/")
    first = page.url
    assert_accessible(page)
    with page.expect_navigation():
        press(page, "5")
    assert page.url != first
    expect(page.get_by_role("link", name="Change the last one (landscapes)")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_admin_is_accessible(page, visit, scheme):
    page.emulate_media(color_scheme=scheme)
    for path in ("", "label/pick/", "import/", "library/photo/", "concepts/concept/1/change/"):
        visit(f"/admin/{path}")
        assert_accessible(page)


def test_on_a_phone_a_concepts_links_have_a_line_of_their_own(page, visit):
    page.set_viewport_size({"width": 320, "height": 700})
    visit("/admin/")
    name = page.get_by_role("link", name="sky", exact=True).bounding_box()
    link = page.get_by_role("link", name="Improve the detector").first.bounding_box()
    assert link["y"] >= name["y"] + name["height"]
    assert link["x"] + link["width"] <= 320
    assert_accessible(page)


def test_a_new_concept_is_typed_painted_taught_and_found(page, visit):
    truth = {
        f"{seed}.jpg": region_label(landscape(seed).regions["water"]).patches == 1
        for seed in range(PHOTOS)
    }
    wet = [name for name in truth if truth[name].sum() >= 15]
    picked = wet[:4] + [name for name in truth if not truth[name].any()][:4]

    visit("/admin/")
    page.get_by_label("Name", exact=True).fill("Lagoon")
    page.get_by_role("button", name="Pick photos of it").click()
    for name in picked:
        page.get_by_role("checkbox", name=name, exact=True).check()
    with page.expect_navigation():
        page.get_by_role("button", name="Paint the ticked photos").click()
    for _ in picked:
        for patch in truth[page.locator("#stage img").get_attribute("alt")].nonzero()[0]:
            page.mouse.click(*centre(page, patch))
        save(page)
    expect(page.get_by_text("4 with it, 4 without")).to_be_visible()
    page.get_by_role("button", name="Teach").click()
    expect(page.get_by_role("link", name="Search for it")).to_be_visible(**SLOW)

    visit("/?q=lagoon 15-100")
    expect(page.get_by_text("provisional").first).to_be_visible()
    found = page.locator(".gallery img").evaluate_all("all => all.map(img => img.alt)")
    new = [name for name in found if name not in picked]
    assert sum(truth[name].any() for name in new) > len(new) / 2
