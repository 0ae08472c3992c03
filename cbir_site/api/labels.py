from datetime import datetime
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from pydantic import BaseModel

from cbir_site.api.auth import EVERY_ROLE, LABELLERS
from cbir_site.api.parameters import PageForm, checked, documented, plain_list
from cbir_site.api.shapes import Id, Name, Page, answers
from retrieval.concepts.labelling import saving
from retrieval.concepts.labelling.forms import LabelForm, patches_text
from retrieval.concepts.models import Label
from retrieval.library.models import Photo

router = Router()


class NewLabel(Schema):
    patches: str = Field(description="100 of 1, 0 or ? (unknown), row by row from the top left")
    presence: Label.Presence | None = Field(None, description="Whether it shows at all")
    version: int | None = Field(None, description="The version that this one replaces, if any")


class KnownLabel(BaseModel):
    concept: str
    patches: str
    presence: Label.Presence
    version: int
    method: Label.Method
    choice: Label.Choice
    author: str | None
    saved_at: datetime


def _described(labels: list[Label]) -> list[dict[str, Any]]:
    return [
        vars(label)
        | {
            "concept": label.concept.name,
            "patches": patches_text(label.content.patches),
            "author": label.author and label.author.get_username(),
        }
        for label in labels
    ]


@router.get(
    "/photos/{id}/labels",
    auth=EVERY_ROLE,
    response=answers(Page[KnownLabel]),
    openapi_extra=documented(PageForm),
)
def labels(request: HttpRequest, id: Id) -> dict[str, Any]:
    """A photo's labels, each with its version."""
    found = get_object_or_404(Photo, pk=id).labels.select_related("concept", "author")
    return plain_list(request, found.order_by("concept"), _described)


@router.put("/photos/{id}/labels/{concept}", auth=LABELLERS, response=answers(KnownLabel))
def put_label(request: HttpRequest, id: Id, concept: Name, body: NewLabel) -> dict[str, Any]:
    """Label a photo. If its label is not at the `version` given, the answer is 409."""
    photo = get_object_or_404(Photo, pk=id)
    draft = checked(LabelForm(body.dict() | {"concept": concept})).to_draft(photo)
    saving.save([draft], cast(User, request.user))
    return _described([photo.labels.get(concept=draft.concept_id)])[0]
