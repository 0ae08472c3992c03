"""Run in a library's own shell, this adds what users would have added through the pages."""

import json
from zipfile import ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.migrations.executor import MigrationExecutor

from cbir_site.backups import rows
from cbir_site.backups.upgrading import scratch_database
from cbir_site.backups.writing import MANIFEST, table_entry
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


def back_up_as_the_first_release(path):
    """An archive at every app's first schema, with an invitation whose token is in the clear."""
    with scratch_database() as database, ZipFile(path, "w") as archive:
        executor = MigrationExecutor(database)
        ours = {"cbir_site", "library", "concepts", "similarity", "evaluation"}
        leaves = executor.loader.graph.leaf_nodes()
        then = executor.migrate(
            [(app, "0001_initial" if app in ours else name) for app, name in leaves]
        ).apps

        def create(model, **fields):
            return then.get_model(model).objects.using(database.alias).create(**fields)

        create("library.Photo", digest="a" * 64, name="old.jpg", width=4, height=3)
        study = create("evaluation.Study", name="Old")
        create("evaluation.Invitation", study=study, token="open")
        create("evaluation.Collection", study=study, photos=[70_000, 1])
        migrations = sorted(executor.recorder.applied_migrations())
        archive.writestr(MANIFEST, json.dumps({"migrations": migrations}))
        for model in rows.all_models(then):
            lines = rows.dump(model.objects.using(database.alias))
            archive.writestr(table_entry(model), b"".join(lines))
