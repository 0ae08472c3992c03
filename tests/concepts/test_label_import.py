import json
import unicodedata

import numpy as np
import pytest
from django.core.files.base import ContentFile
from PIL import ExifTags, Image

from retrieval.concepts.grid import NEGATIVE, POSITIVE, UNKNOWN
from retrieval.concepts.labelling import saving
from retrieval.concepts.labelling.exporting import export
from retrieval.concepts.labelling.importing import ImportForm, import_masks
from retrieval.concepts.labelling.saving import Draft
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Label
from retrieval.library import pictures
from retrieval.library.models import Photo
from retrieval.library.paths import write_atomically

CLASSES = b"id,concept\n1,snow\n2,other\n"


def picture(seed, size=(80, 60)):
    return Image.fromarray(
        np.random.default_rng(seed).integers(256, size=(*size[::-1], 3), dtype="B")
    )


def snow_on_top(rows, size=(80, 60)):
    """A mask whose first rows of patches are snow."""
    mask = np.full(size[::-1], 2, np.uint8)
    mask[: size[1] * rows // 10] = 1
    return Image.fromarray(mask)


def write(folder, images):
    for name, image in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(folder / name)


def coverage():
    """Each labelled photo's number of snow patches, by its path below photos/."""
    return {
        label.photo.files.first().path.partition("/photos/")[2]: label.content.patches.sum()
        for label in Label.objects.all()
    }


@pytest.fixture
def masks(tmp_path):
    return tmp_path / "masks"


@pytest.fixture
def imported(library, masks):
    def run(photos, mask_images, classes=CLASSES, masks=masks):
        write(library.folder, photos)
        write(masks, mask_images)
        form = ImportForm(
            {"folder": library.folder, "masks": masks}, {"classes": ContentFile(classes, "c.csv")}
        )
        assert form.is_valid(), form.errors
        form.begin()
        library.work()
        job = import_masks.jobs[0]
        return job.result or job.error

    return run


def test_new_photos_are_indexed_labelled_and_keep_their_previews(imported, library):
    report = imported({"a.jpg": picture(1)}, {"a.png": snow_on_top(3)})
    assert (report["photos"], report["added"], report["created"]) == (1, 1, ["snow"])
    label = Label.objects.get()
    assert label.content.patches.tolist() == [1] * 30 + [0] * 70
    assert (label.method, label.representative) == ("imported", True)
    (library.folder / "a.jpg").unlink()
    assert pictures.preview(label.photo)


def test_names_match_whatever_their_case_unicode_form_or_extension(imported):
    decomposed = unicodedata.normalize("NFD", "café.png")
    imported(
        {"IMG_1.JPG": picture(1), "café.webp": picture(2), "b.jpg": picture(3)},
        {"img_1.PNG": snow_on_top(1), decomposed: snow_on_top(2), "b.jpg.png": snow_on_top(3)},
    )
    assert coverage() == {"IMG_1.JPG": 10, "café.webp": 20, "b.jpg": 30}


def test_subfolders_tell_photos_of_one_name_apart_and_nothing_is_guessed(imported, masks):
    photos = {
        f"{year}/{name}.jpg": picture(year + n)
        for year in (2010, 2020)
        for n, name in enumerate("ab")
    }
    report = imported(
        photos,
        {"2010/a.png": snow_on_top(1), "2020/a.png": snow_on_top(2), "b.png": snow_on_top(3)},
    )
    assert coverage() == {"2010/a.jpg": 10, "2020/a.jpg": 20}
    (failure,) = report["failed"]
    assert failure["path"] == str(masks / "b.png")
    assert "fits 2 photos" in failure["reason"]


def test_of_two_masks_for_one_photo_the_closer_name_wins(imported):
    report = imported(
        {"x/a.jpg": picture(1)}, {"w/a.png": snow_on_top(1), "x/a.png": snow_on_top(2)}
    )
    assert coverage() == {"x/a.jpg": 20}
    assert "already has the mask" in report["failed"][0]["reason"]


def test_masks_may_lie_beside_their_photos(imported, library):
    report = imported({"a.jpg": picture(1)}, {"a.png": snow_on_top(4)}, masks=library.folder)
    assert (coverage(), report["failed"]) == ({"a.jpg": 40}, [])


def test_each_unusable_file_is_listed_with_its_reason_and_the_rest_go_in(imported, library, masks):
    write_atomically(masks / "b.png", b"not a picture")
    write_atomically(library.folder / "g.jpg", b"not a picture")
    report = imported(
        {f"{name}.jpg": picture(n) for n, name in enumerate("abcde")},
        {
            "a.png": snow_on_top(5, (40, 30)),
            "c.png": snow_on_top(5).convert("RGB"),
            "d.png": snow_on_top(5, (60, 80)),
            "e.png": Image.new("L", (80, 60), 255),
            "f.png": snow_on_top(5),
            "g.png": snow_on_top(5),
        },
    )
    assert coverage() == {"a.jpg": 50}
    causes = ["readable PNG", "RGB", "not the shape", "(255)", "No photo", "could not be read"]
    for failure, cause in zip(report["failed"], causes, strict=True):
        assert cause in failure["reason"]


@pytest.mark.parametrize("as_stored", [True, False])
def test_the_mask_of_a_turned_photo_may_be_upright_or_as_stored(imported, library, as_stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture(1).save(library.folder / "a.jpg", exif=exif)
    upright = snow_on_top(2, (60, 80))
    imported({}, {"a.png": upright.transpose(Image.Transpose.ROTATE_90) if as_stored else upright})
    assert Label.objects.get().content.patches.tolist() == [1] * 20 + [0] * 80


def test_a_concept_known_by_another_name_is_not_created_again(imported):
    report = imported({"a.jpg": picture(1)}, {"a.png": snow_on_top(2)}, b"ID;Concept\n1;People\n")
    assert (report["created"], report["read_as"]) == ([], {"people": "person"})
    assert Label.objects.get().concept.name == "person"


def test_concepts_that_the_file_tells_apart_stay_apart(imported):
    classes = b"id,concept\n1,sidewalk\n2,road\n"
    report = imported({"a.jpg": picture(1)}, {"a.png": snow_on_top(2)}, classes)
    assert (report["created"], report["read_as"]) == (["sidewalk"], {})


def test_importing_again_keeps_a_correction_unless_the_mask_has_changed(imported):
    imported({"a.jpg": picture(1)}, {"a.png": snow_on_top(2)})
    label, everywhere = Label.objects.get(), MaskLabel(np.ones(100, np.int8), POSITIVE)
    saving.save([Draft(label.photo_id, label.concept_id, everywhere, "painted", "hand")])
    assert (imported({}, {})["corrections_kept"], coverage()) == (1, {"a.jpg": 100})
    assert (imported({}, {"a.png": snow_on_top(3)})["replaced"], coverage()) == (1, {"a.jpg": 30})


def test_a_failure_while_saving_leaves_no_label_and_no_concept(imported, monkeypatch):
    monkeypatch.setattr(saving, "_BATCH", 1)
    save_batch = saving._save_batch

    def fail_the_second(*arguments):
        if Label.objects.exists():
            raise OSError("The disk is full.")
        return save_batch(*arguments)

    monkeypatch.setattr(saving, "_save_batch", fail_the_second)
    photos = {"a.jpg": picture(1), "b.jpg": picture(2)}
    assert "full" in imported(photos, {"a.png": snow_on_top(1), "b.png": snow_on_top(2)})
    assert not Label.objects.exists()
    assert not Concept.objects.filter(name="snow").exists()


def test_an_exported_concept_is_not_taken_for_a_built_in_one(imported, tmp_path):
    Concept.objects.create(name="forest")
    imported({"a.jpg": picture(1)}, {"a.png": snow_on_top(2)}, b"id,concept\n1,forest\n")
    for name, content in export(Label.objects.all()):
        write_atomically(tmp_path / "export" / name, content)
    Label.objects.all().delete()
    Concept.objects.filter(name="forest").delete()

    classes = (tmp_path / "export/classes.csv").read_bytes()
    report = imported({}, {}, classes=classes, masks=tmp_path / "export/masks")

    assert (report["created"], report["read_as"]) == (["forest"], {})
    assert Label.objects.get().concept.name == "forest"


def test_an_export_reads_back_unchanged(imported, library, tmp_path):
    names = ["a.jpg", "a.png", "x/a.jpg", "x/wide.jpg"]
    sizes = [(80, 60), (33, 47), (640, 480), (900, 12)]
    photos = library.add({name: picture(n, sizes[n]) for n, name in enumerate(names)})
    random = np.random.default_rng(0)
    drafts = []
    for n, photo in enumerate(photos.values()):
        for concept in list(Concept.objects.all())[n:]:
            values = [NEGATIVE, UNKNOWN] if concept.name in ("person", "animal") else [1, 0, -1]
            patches = random.choice(values, 100).astype(np.int8)
            presence = POSITIVE if POSITIVE in patches else n % 3 - 1
            choice = Label.Choice.values[n]
            drafts.append(
                Draft(photo.pk, concept.pk, MaskLabel(patches, presence), "painted", choice)
            )
    saving.save(drafts)
    stored = Label.objects.values_list("photo", "concept", "patches", "presence", "choice")
    before = set(stored.all())
    for name, content in export(Label.objects.all()):
        write_atomically(tmp_path / "export" / name, content)
    exported = {
        "classes": (tmp_path / "export/classes.csv").read_bytes(),
        "masks": tmp_path / "export/masks",
    }

    assert imported({}, {}, **exported)["unchanged"] == len(before)
    saving.delete(Label.objects.all())
    for photo in photos.values():  # As in another library, where only the names can match.
        Photo.objects.filter(pk=photo.pk).update(digest=photo.digest[::-1])
    assert imported({}, {}, **exported)["failed"] == []
    assert set(stored.all()) == before


@pytest.mark.parametrize(
    ("classes", "cause"),
    [
        (b"1,snow\n", "header"),
        (b"id,concept\n1,snow\0\n", "control"),
        (b"id,concept\n1,top\n", "“top”"),
        (b"id,concept\n1," + b"x" * 41, "40"),
    ],
)
def test_a_bad_classes_file_is_refused_before_any_work(library, masks, classes, cause):
    write(masks, {"a.png": snow_on_top(1)})
    data = {"folder": library.folder, "masks": masks}
    assert cause in ImportForm(data, {"classes": ContentFile(classes, "c")}).errors["classes"][0]


def test_the_commands_import_into_a_new_home_and_export_again(product, tmp_path, masks):
    write(tmp_path / "photos", {"a.jpg": picture(1)})
    write(masks, {"a.png": snow_on_top(3), "b.png": snow_on_top(3)})
    (classes := tmp_path / "classes.csv").write_bytes(CLASSES)
    command = ["import_labels", tmp_path / "photos", "--classes", classes, "--masks"]
    assert "not a folder" in product.refusal(*command, tmp_path / "nowhere")
    report = product.json(*command, masks)
    assert (report["labels"], report["failed"][0]["path"]) == (1, str(masks / "b.png"))
    exported = product.json("export_labels", tmp_path / "export")
    with Image.open(f"{exported['masks']}/a.png") as mask:
        assert np.array_equal(mask, snow_on_top(3))
        assert json.loads(mask.info["Tessera"])["choice"] == {"snow": "bulk"}
