import shutil
from functools import partial

import pytest
from django.db import connection
from django.test import Client
from hypothesis import settings as hypothesis_settings

from cbir_site.sign_in import ensure_user
from retrieval.access import Role
from retrieval.concepts.demo import add_landscapes
from retrieval.library import home, indexing, jobs
from retrieval.library.folders import own_folder
from retrieval.library.models import Folder, Photo
from tests.needs import program
from tests.product import Product
from tests.services import PostgreSQL, Redis, variables_for
from tests.settings import PRODUCTION

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


class Library:
    """A library in this process. Its jobs run when a test says so, by the workers' own loop."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def work(self):
        jobs.drain("test")

    def index(self, *folders):
        indexing.begin(folders or [self.folder])
        self.work()
        assert not indexing.failure()

    def add(self, pictures):
        """Index PIL images, given by file name, as real photos; returns the photos by name."""
        for name, image in pictures.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            image.save(self.folder / name)
        self.index()
        return {name: Photo.objects.get(files__path=self.folder / name) for name in pictures}

    def add_demo(self, count):
        """The first of the generated, labelled landscapes."""
        add_landscapes(own_folder(Folder.Kind.DEMO), range(count), lambda: None)
        self.work()
        return list(Photo.objects.filter(origin=Photo.Origin.GENERATED).order_by("pk"))


@pytest.fixture
def library(db, settings, tmp_path):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    home.prepare()
    return Library(tmp_path / "photos")


@pytest.fixture
def client_for(library):
    def signed_in(role):
        client = Client()
        client.force_login(ensure_user(str(role), Role(role)))
        return client

    return signed_in


@pytest.fixture
def owner(client_for):
    return client_for(Role.OWNER)


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix, request):
    if PRODUCTION:
        connection.settings_dict["PORT"] = request.getfixturevalue("postgresql").port


@pytest.fixture(scope="session")
def set_up(request):
    """Gives the variables of a new library: none for the embedded pair."""
    if not PRODUCTION:
        return lambda **_: {}
    return partial(variables_for, *map(request.getfixturevalue, ["postgresql", "redis"]))


@pytest.fixture
def product(tmp_path, set_up):
    return Product(tmp_path / "home", set_up())


@pytest.fixture(scope="session")
def demo_original(tmp_path_factory, set_up):
    product = Product(tmp_path_factory.mktemp("demo") / "home", set_up())
    product.json("index", "--demo")
    return product


@pytest.fixture
def demo_product(demo_original, product, set_up):
    """A copy of a library that holds the whole demo collection."""
    shutil.copytree(demo_original.home, product.home)
    product.variables |= set_up(copy_of=demo_original.variables.get("TESSERA_DATABASE_URL"))
    return product


@pytest.fixture
def page():
    """A page in Chromium. A script error or a breach of the security policy fails the test."""
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        faults = []
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield page
        browser.close()
    assert not faults
