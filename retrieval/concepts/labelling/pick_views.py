"""Picking photos of one's own to label."""

from typing import cast

import numpy as np
from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods
from numpy.typing import NDArray

from retrieval.access import Role, allow
from retrieval.concepts.labelling import saving
from retrieval.concepts.labelling.course import MOST_PICKED, Course
from retrieval.concepts.labelling.marks import marked
from retrieval.concepts.models import Concept
from retrieval.concepts.query_text import QueryTextError
from retrieval.concepts.search import matching
from retrieval.concepts.teaching.measuring import measure
from retrieval.concepts.teaching.picking import sampling_order
from retrieval.fields import ids
from retrieval.library.filters import Filters, scope
from retrieval.library.models import Photo

_PER_PAGE = 60


class PickForm(forms.Form):
    """Narrows the library to where a concept is likely: snow, say, to "mountain"."""

    showing = forms.CharField(required=False)
    keyword = forms.CharField(required=False, max_length=200)

    def photos(self) -> NDArray[np.int64]:
        """None if it has errors."""
        if self.is_valid():
            text = self.cleaned_data["showing"]
            filters = Filters(keyword=self.cleaned_data["keyword"])
            try:
                mask = matching(text, filters) if text else scope(filters).mask
                return np.flatnonzero(mask)
            except QueryTextError as error:
                self.add_error("showing", str(error))
        return np.empty(0, np.int64)


@allow(Role.LABELLER)
@require_http_methods(["GET", "POST"])
def label_pick(request: HttpRequest) -> HttpResponse:
    concept, form = Course.of(request).subject(), PickForm(request.GET)
    if request.method == "POST":
        return _label_ticked(request, concept)
    found = form.photos()
    page = Paginator(range(len(found)), _PER_PAGE).get_page(request.GET.get("page"))
    # Shuffled, so that one page shows as many scenes as it can.
    shown = sampling_order(found, page.end_index())[page.start_index() - 1 :].tolist()
    photos = Photo.objects.in_bulk(shown)
    labels = {label.photo_id: label.content for label in concept.labels.filter(photo__in=shown)}
    context = {
        "concept": concept,
        "form": form,
        "page": page,
        "photos": [
            (pk, marked(photos[pk], labels.get(pk)), pk in labels) for pk in shown if pk in photos
        ],
        "quality": measure(concept),
    }
    return render(request, "labelling/pick.html", context)


def _label_ticked(request: HttpRequest, concept: Concept) -> HttpResponse:
    ticked, here = ids(request.POST.getlist("photo"))[:MOST_PICKED], request.get_full_path()
    if not ticked:
        messages.warning(request, "Tick some photos first.")
    elif "absent" in request.POST:
        added = saving.save_absent(concept, ticked, cast(User, request.user))
        said = f"{added} photo{pluralize(added, ' is,s are')} now labelled as without “{concept}”."
        kept = " Those that had a label keep it." if added < len(ticked) else ""
        messages.success(request, said + kept)
    else:
        return redirect(Course(concept.name, picked=tuple(ticked), back=here).url("label_next"))
    return redirect(here)
