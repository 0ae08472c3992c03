import subprocess
import sys
import sysconfig
import venv

from retrieval.vision.landscapes import landscape
from tests.needs import ROOT
from tests.product import Product


def test_the_wheel_alone_serves_the_whole_site_offline_and_is_never_written_to(page, tmp_path):
    """The new environment borrows this one's dependencies; Tessera comes from the wheel only."""
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
    )
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    (wheel,) = tmp_path.glob("*.whl")
    install = ["--python", python, "install", "--quiet", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (folder := tmp_path / "photos").mkdir()
    landscape(0).image.save(folder / "lake.jpg")
    Product(tmp_path / "earlier").json("index", folder)  # A first start, which has the network.
    product = Product(tmp_path / "home", {"HF_HUB_OFFLINE": "1"}, [tmp_path / "env/bin/tessera"])

    def installed():
        return {path: path.stat().st_mtime_ns for path in packages.rglob("*") if path.is_file()}

    before, failures = installed(), []
    page.on("response", lambda answer: answer.status >= 400 and failures.append(answer.url))
    assert product.run("--help").stdout.split("\n\n")[1].split()[0] == "start"
    with product.started(folder) as server:
        product.json("index")
        page.goto(server.link)
        page.goto(f"{server.url}/?q=sky")
        assert page.get_by_alt_text("lake.jpg").evaluate("image => image.decode().then(() => true)")
        for name in (
            page.get_by_role("navigation", name="Main").get_by_role("link").all_inner_texts()
        ):
            page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
    assert not failures
    assert installed() == before
