"""A small library, and a study on it that is run through its pages."""

import html
import re

import numpy as np
from django.test import Client
from PIL import Image

from evaluation.models import Study
from tests.evaluation.designs import design

COLOURS = {"red": (200, 40, 40), "green": (40, 160, 60), "blue": (40, 80, 200)}


def swatches(per_folder=6, seed=0):
    """Mottled pictures in three folders, alike enough that a search also makes mistakes."""
    rng = np.random.default_rng(seed)
    return {
        f"{folder}/{folder}{seed}{number}.png": Image.fromarray(
            rng.normal(0.3 * np.array(colour) + rng.uniform(40, 140, 3), 40, (6, 8, 3))
            .clip(0, 255)
            .astype(np.uint8)
        ).resize((160, 120))
        for folder, colour in COLOURS.items()
        for number in range(per_folder)
    }


def values(response, name):
    return re.findall(rf'name="{name}" value="(\w+)"', response.text)


def text(response):
    return html.unescape(response.text)


class Researcher:
    def __init__(self, client, library):
        self.client, self.library = client, library
        self.photos = library.add(swatches())

    def post(self, page, **data):
        url = self.study.get_absolute_url() + page
        response = self.client.post(url, data, follow=True)
        self.library.work()
        self.study = Study.objects.filter(pk=self.study.pk).first()
        return response

    def get(self, page="", /, **query):
        return self.client.get(self.study.get_absolute_url() + page, query)

    def download(self, page, **query):
        return self.get(page, **query).getvalue().decode("utf-8-sig")

    def draft(self, **fields):
        response = self.client.post("/studies/new/", design(**fields))
        assert response.status_code == 302, response.context["form"].errors
        self.library.work()
        self.study = Study.objects.latest("pk")
        assert self.study.is_prepared, self.study.job.error
        return self.study

    def approve(self):
        preview = self.get("pictures/")
        self.post("approve/", revision=values(preview, "revision"), batch=values(preview, "batch"))

    def open(self, **fields):
        self.draft(**fields)
        self.approve()
        assert self.study.is_open
        return self.study

    def invite(self, kind="survey"):
        self.post("invitations/", kind=kind, days=7)
        return re.findall(r'href="[^"]*(/survey/\w+/)"', self.get().text)[-1]

    def lists(self):
        rows = self.study.lists.values_list("condition__name", "query__photo", "photos")
        return {(condition, query): photos for condition, query, photos in rows}

    def colour(self, photo_id):
        return next(name.split("/")[0] for name, p in self.photos.items() if p.pk == photo_id)


class Guest:
    def __init__(self, link):
        self.link, self.client = link, Client()
        self.client.get(link)
        self.client.post(link, {"start": ""})

    def look(self, **query):
        return self.client.get(self.link, query)

    def rate(self, grade):
        position = values(self.look(), "position")
        return self.client.post(self.link, {"position": position, "grade": grade})

    def judge(self, study, is_similar, sheets=1000):
        photo_of = {str(pk): photo for pk, photo in study.pictures.values_list("pk", "photo")}
        while sheets and (shown := values(sheet := self.look(), "shown")):
            query = study.queries.get(pk=values(sheet, "query")[0])
            similar = [pk for pk in shown if is_similar(query.photo_id, photo_of[pk])]
            self.client.post(self.link, {"query": query.pk, "shown": shown, "similar": similar})
            sheets -= 1
