import re
import zipfile

from playwright.sync_api import expect

from retrieval.vision.landscapes import landscape
from tests.accessibility import assert_accessible

expect.set_options(timeout=60_000)


def test_from_a_folder_to_the_right_photos(product, page, tmp_path):
    (folder := tmp_path / "Pictures").mkdir()
    sky = {}
    for seed in range(33):
        scene = landscape(seed)
        scene.image.save(folder / f"{seed}.jpg")
        sky[f"{seed}.jpg"] = 100 * scene.regions["sky"].mean()
    (folder / "broken.jpg").write_text("no picture")

    with product.started(folder) as server:
        page.goto(server.link)
        page.get_by_role("navigation").get_by_role("link", name="Library").click()
        expect(page.get_by_role("heading", name="33 files indexed")).to_be_visible()
        expect(page.get_by_role("row", name="broken.jpg")).to_contain_text("not a picture")
        assert_accessible(page)

        page.get_by_role("link", name="Search them").click()
        page.get_by_role("searchbox").fill("20–40 % Sky")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("Sky"))
        page.wait_for_load_state()
        expect(page.locator("#reading")).to_contain_text("sky covers 20–40 %")
        expect(page.locator("#plot")).to_contain_text("Maximum precision")
        found = {image.get_attribute("alt") for image in page.locator(".gallery img").all()}
        assert {name for name in sky if 25 <= sky[name] <= 35} <= found
        assert all(13 <= sky[name] <= 47 for name in found)
        assert page.locator(".gallery .wanted").count() == len(found) > 3

        page.locator(".tick").first.check()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download originals").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            (name,) = archive.namelist()
            assert archive.read(name) == (folder / name).read_bytes()

        page.locator(".gallery .frame").first.click()
        expect(page.get_by_text(str(folder / name))).to_be_visible()
        assert_accessible(page)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_bytes() == (folder / name).read_bytes()

        page.keyboard.press("ArrowRight")
        expect(page.locator("#viewer output")).to_have_text(f"2 of {len(found)}")
        second = page.locator("#viewer h1").inner_text()
        page.keyboard.press("x")
        page.keyboard.press("Escape")
        expect(page.get_by_role("link", name=second, exact=True)).to_be_focused()

        page.get_by_role("button", name="mostly").click()
        expect(page.get_by_role("searchbox")).to_have_value("sky 60-100")
        with page.expect_download() as download:
            page.locator("#tray").get_by_role("link", name="List of paths").click()
        assert download.value.path().read_text() == f"{folder / name}\n{folder / second}\n"
        page.get_by_role("link", name="2 ticked").click()
        expect(page.locator("#results .tick:checked")).to_have_count(2)


def test_the_form_the_plot_and_the_gallery_work_together(demo_product, page):
    with demo_product.started() as server:
        page.goto(server.link)
        box = page.get_by_role("searchbox")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert_accessible(page)

        page.get_by_label("Coverage U, from").fill("10 %")
        page.get_by_label("Coverage U, to").fill("60")
        page.keyboard.press("Enter")
        expect(box).to_have_value("sky 10-60")
        page.get_by_label("Most coverage").press("ArrowRight")
        expect(box).to_have_value("sky 10-61")

        expect(page.locator(".gallery .frame")).to_have_count(24)
        page.locator(".more").scroll_into_view_if_needed()
        expect(page.locator(".gallery .frame").nth(47)).to_be_attached()

        page.locator("#plot .triangle a").dispatch_event("click")
        expect(page.get_by_role("radio", name="Maximum precision")).to_be_checked()
        page.locator("#plot .dot a").nth(5).dispatch_event("click")
        expect(page).to_have_url(re.compile("rule="))
        verdict = page.locator("#verdict").inner_text()
        page.reload()
        expect(page.locator("#verdict")).to_have_text(verdict)
        page.go_back()
        expect(page.get_by_role("rowheader", name="Optimised")).to_be_visible()

        page.get_by_label("p: patches found").fill("0,7")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Simulation.")).to_be_visible()
        page.get_by_role("link", name="Reset to measured").click()
        expect(page.get_by_label("Model")).to_have_value("calibrated")

        page.get_by_role("button", name="Add a condition").click()
        expect(box).to_have_value("sky 10-61, water 1-100")
        page.get_by_role("button", name="Remove this condition").first.click()
        expect(box).to_have_value("water 1-100")

        page.set_viewport_size({"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_painted_layout_finds_its_photos_and_survives_a_reload(demo_product, page):
    with demo_product.started() as server:
        page.goto(server.link)
        page.get_by_role("link", name="painting a layout").click()
        page.get_by_role("radio", name="water").check()
        cells = page.locator(".sketch button")
        cells.nth(90).drag_to(cells.nth(99))
        expect(page).to_have_url(re.compile("paint=water%3A0{90}1{10}"))
        page.reload()
        expect(page.locator(".sketch [data-concept=water]")).to_have_count(10)
        expect(cells.nth(90)).to_have_accessible_name("Row 10, column 1: wa for water")
        expect(page.locator(".coverage").first).to_contain_text(re.compile(r"water[1-9]\d %"))
        assert_accessible(page)
