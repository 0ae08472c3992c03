"""The quick page that gives photos one of the eleven categories."""

import numpy as np
from django import forms
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from retrieval.access import Role, allow
from retrieval.concepts.labelling.course import Course
from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.library.models import Photo
from retrieval.similarity.categories import CATEGORY_CHOICES
from retrieval.similarity.models import PhotoCategory
from retrieval.similarity.suggestion import suggest_for_photo
from retrieval.similarity.votes import Suggestion

_KEYS = "1234567890d"


class CategoryForm(forms.Form):
    """`seen` is the category that the photo had when the page was made. None removes it."""

    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    seen = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)

    def save(self, photo: Photo, user_id: int | None) -> bool:
        """Whether it was saved, as it is unless somebody else has changed it meanwhile."""
        category, seen = self.cleaned_data["category"], self.cleaned_data["seen"]
        as_seen = PhotoCategory.objects.filter(photo=photo, category=seen)
        values = {"category": category, "set_by_id": user_id, "set_at": timezone.now()}
        if not category:
            return as_seen.delete()[0] > 0
        if seen:
            return as_seen.update(**values) > 0
        try:
            with transaction.atomic():
                PhotoCategory.objects.create(photo=photo, **values)
        except IntegrityError:
            return False
        return True


@allow(Role.LABELLER)
@never_cache
@require_http_methods(["GET", "POST"])
def categorise(request: HttpRequest, pk: int) -> HttpResponse:
    photo, course, status = get_object_or_404(Photo, pk=pk), Course.of(request), 200
    if request.method == "POST" and (form := CategoryForm(request.POST)).is_valid():
        if form.save(photo, request.user.pk):
            return redirect(course.url("categorise_next"))
        messages.error(request, "Somebody changed this photo’s category meanwhile. Choose again.")
        status = 409
    own = PhotoCategory.objects.filter(set_by=request.user.pk).exclude(photo=photo)
    context = {
        "photo": photo,
        "course": course,
        "onward": course.url("categorise_next"),
        "current": PhotoCategory.objects.filter(photo=photo).first(),
        "offered": _suggestion(photo),
        "choices": zip(_KEYS, CATEGORY_CHOICES, strict=True),
        "done": PhotoCategory.objects.count(),
        "last": own.select_related("photo").order_by("-set_at").first(),
    }
    return render(request, "labelling/category.html", context, status=status)


def _suggestion(photo: Photo) -> Suggestion | None:
    try:
        return suggest_for_photo(photo)
    except LibraryError:  # The photo's picture is all that this page needs.
        return None


@allow(Role.LABELLER)
@require_GET
def categorise_next(request: HttpRequest) -> HttpResponse:
    """Any photo without a category, at random: two people at work seldom meet."""
    if onward := Course.of(request).onward("categorise"):
        return redirect(onward)
    photos = scope().mask.nonzero()[0]
    left = photos[~np.isin(photos, list(PhotoCategory.objects.values_list("photo", flat=True)))]
    if len(left):
        return redirect("admin:categorise", np.random.default_rng().choice(left))
    messages.info(request, "No photo is left without a category.")
    return redirect("admin:index")
