"""Run in a library's own shell, this adds what users would have added through the pages."""

from django.core.files.uploadedfile import SimpleUploadedFile

from retrieval.concepts.labelling.saving import save_masks
from retrieval.concepts.masks import region_label
from retrieval.concepts.models import Label
from retrieval.library.extraction import ingest
from retrieval.library.models import Photo
from retrieval.library.uploads import store_upload
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.saved_measures import save_measure
from retrieval.vision.landscapes import landscape
from tests.library.collection import label
from tests.vision.photos import saved


def furnish():
    label(Photo.objects.get(name="gone.jpg"))
    masks = {}
    for seed in range(22):
        scene = landscape(seed)
        file = store_upload(SimpleUploadedFile(f"{seed}.png", saved(scene.image)))
        ingest([file.pk], lambda: None)
        file.refresh_from_db()
        masks[file.photo_id] = {"wet": region_label(scene.regions["water"])}
    save_masks(masks, Label.Method.IMPORTED)
    save_measure("mine", BUILT_IN["cophir"])
