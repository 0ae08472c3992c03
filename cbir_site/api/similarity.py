from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, File, Router, Status, UploadedFile
from pydantic import BaseModel

from cbir_site.api.auth import VIEWERS
from cbir_site.api.parameters import (
    PageForm,
    Window,
    blaming,
    demand_one_file,
    documented,
    from_query,
    plain_list,
)
from cbir_site.api.shapes import FilePath, Id, Name, Page, Searched, answers
from retrieval.library.models import Photo
from retrieval.similarity import examples, finding
from retrieval.similarity.forms import SimilarityForm
from retrieval.similarity.measures import BUILT_IN, Aggregation, Measure, Normalisation
from retrieval.similarity.models import SavedMeasure
from retrieval.similarity.saved_measures import save_measure

router = Router()
_SEARCH: dict[str, Any] = {"auth": VIEWERS, "openapi_extra": documented(SimilarityForm, PageForm)}


class Neighbour(BaseModel):
    id: int
    path: FilePath
    distance: float
    terms: dict[str, float]


class Neighbours(Searched[Neighbour]):
    category: str | None
    weights: dict[str, float]


class Definition(BaseModel):
    weights: dict[str, float]
    aggregation: Aggregation = Aggregation.SUM
    normalisation: Normalisation = Normalisation.BASIC
    bases: dict[str, float] = {}
    category_weights: dict[str, dict[str, float]] = {}


class NamedMeasure(Definition):
    name: str


def _neighbours(
    request: HttpRequest, example: examples.Example, form: SimilarityForm
) -> dict[str, Any]:
    findings, window = finding.find_similar(example, form.to_query()), Window.of(request)
    return window.linked(finding.as_json(findings, window.offset, window.limit))


@router.get("/photos/{id}/similar", response=answers(Neighbours), **_SEARCH)
def similar_to_photo(request: HttpRequest, id: Id) -> dict[str, Any]:
    """The nearest photos to one of the library, which is itself left out."""
    form, photo = from_query(request, SimilarityForm), get_object_or_404(Photo, pk=id)
    return _neighbours(request, examples.of_photo(photo, form.cleaned_data["crop"]), form)


@router.post("/similar", response=answers(Neighbours), **_SEARCH)
def similar_to_upload(request: HttpRequest, file: File[UploadedFile]) -> dict[str, Any]:
    """The nearest photos to an uploaded picture, which is not kept."""
    demand_one_file(request)
    form = from_query(request, SimilarityForm)
    with blaming("file"):
        example = examples.of_upload(file, form.cleaned_data["crop"])
    return _neighbours(request, example, form)


@router.get(
    "/measures",
    auth=VIEWERS,
    response=answers(Page[NamedMeasure]),
    openapi_extra=documented(PageForm),
)
def measures(request: HttpRequest) -> dict[str, Any]:
    """The built-in measures, then the saved ones."""
    known = {**BUILT_IN, **{saved.name: saved.measure for saved in SavedMeasure.objects.all()}}
    return plain_list(request, [{"name": name, **known[name].to_json()} for name in known])


@router.put("/measures/{name}", response=answers(NamedMeasure))
def put_measure(request: HttpRequest, name: Name, body: Body[Definition]) -> dict[str, Any]:
    """Save a measure, in place of any other of that name. A weight left out is 0."""
    try:
        measure = Measure.from_json(body.model_dump())
    except ValueError as error:
        raise ValidationError({"weights": str(error)}) from error
    return {"name": name, **save_measure(name, measure, replace=True).definition}


@router.delete("/measures/{name}", response=answers(None, 204))
def delete_measure(request: HttpRequest, name: Name) -> Status[None]:
    """Delete a saved measure."""
    get_object_or_404(SavedMeasure, name=name).delete()
    return Status(204, None)
