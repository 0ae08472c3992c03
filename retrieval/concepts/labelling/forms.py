"""The one validation of a label, for the Label page and the API."""

from typing import Any

import numpy as np
from django import forms
from numpy.typing import NDArray

from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, UNKNOWN
from retrieval.concepts.labelling.saving import Draft
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Label
from retrieval.library.models import Photo

_VALUES = {"1": POSITIVE, "0": NEGATIVE, "?": UNKNOWN}
_SIGNS = {value: sign for sign, value in _VALUES.items()}


def patches_text(patches: NDArray[Any]) -> str:
    """Patches or decisions as `LabelForm` reads them."""
    return "".join(_SIGNS[value] for value in patches.tolist())


class LabelForm(forms.Form):
    concept = forms.ModelChoiceField(
        Concept.objects.all(),
        to_field_name="name",
        error_messages={"invalid_choice": "There is no concept called “%(value)s”."},
    )
    patches = forms.RegexField(
        rf"\A[01?]{{{PATCHES}}}\Z",
        error_messages={"invalid": f"Give {PATCHES} patches, row by row: each 1, 0 or ?."},
    )
    presence = forms.TypedChoiceField(
        choices=Label.Presence.choices, coerce=int, required=False, empty_value=None
    )
    version = forms.IntegerField(min_value=0, required=False)
    accepted = forms.BooleanField(required=False)

    def clean_patches(self) -> NDArray[np.int8]:
        patches = np.array([_VALUES[sign] for sign in self.cleaned_data["patches"]], np.int8)
        if (patches == UNKNOWN).all():
            raise forms.ValidationError("Every patch is unknown, which says nothing.")
        return patches

    def clean_presence(self) -> int:
        return UNKNOWN if (presence := self.cleaned_data["presence"]) is None else presence

    def to_draft(self, photo: Photo, choice: str = Label.Choice.HAND) -> Draft:
        """Without a version it may only add a label, never replace one unseen."""
        data = self.cleaned_data
        presence = POSITIVE if (data["patches"] == POSITIVE).any() else data["presence"]
        return Draft(
            photo.pk,
            data["concept"].pk,
            MaskLabel(data["patches"], presence),
            Label.Method.ACCEPTED if data["accepted"] else Label.Method.PAINTED,
            choice,
            replaces=data["version"] or 0,
        )
