"""The Label page: one photo under its grid."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from retrieval.access import Role, allow
from retrieval.concepts.grid import POSITIVE
from retrieval.concepts.labelling import saving, turns
from retrieval.concepts.labelling.course import Course
from retrieval.concepts.labelling.forms import LabelForm
from retrieval.concepts.labelling.layers import layers_of
from retrieval.concepts.labelling.saving import ConflictError, Draft
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching.measuring import measure
from retrieval.concepts.teaching.queues import Queue
from retrieval.fields import whole_number
from retrieval.library.models import Photo


@allow(Role.LABELLER)
@never_cache
@require_http_methods(["GET", "POST"])
def label_photo(request: HttpRequest, pk: int) -> HttpResponse:
    photo, course = get_object_or_404(Photo, pk=pk), Course.of(request)
    if request.method == "GET":
        return _page(request, photo, course)
    forms = [LabelForm(request.POST, prefix=each) for each in set(request.POST.getlist("save"))]
    valid = {form.cleaned_data["concept"].name: form for form in forms if form.is_valid()}
    drafts = [form.to_draft(photo, course.choice(name)) for name, form in valid.items()]
    if problems := [text for form in forms for each in form.errors.values() for text in each]:
        messages.error(request, f"Nothing was saved. {problems[0]}")
        return _page(request, photo, course, drafts, status=400)
    try:
        saving.save(drafts, cast(User, request.user))
    except ConflictError as conflict:
        messages.error(request, f"{conflict} Compare the two, then keep theirs or save again.")
        return _page(request, photo, course, drafts, status=409)
    if taught := whole_number(request.POST.get("teach")):
        return redirect("concepts:teach", taught, preserve_request=True)
    if drafts and course.back and not course.picked:
        messages.success(request, "Your labels are saved.")
    if course.queue and course.concept not in valid:
        messages.info(request, f"Saved. This photo was drawn for “{course.concept}”: where is it?")
        return redirect(request.get_full_path())
    if not course.concept and len(valid) == 1:  # The next photo opens on the same concept.
        course = replace(course, concept=min(valid))
    return redirect(course.onward("label_photo") or course.url("label_next"))


def _page(
    request: HttpRequest,
    photo: Photo,
    course: Course,
    unsaved: Sequence[Draft] = (),
    status: int = 200,
) -> HttpResponse:
    layers = layers_of(photo, course.subject(), unsaved)
    active = max(
        layers,
        key=lambda layer: (
            layer.overtaken,
            layer.unsaved,
            layer.concept.name == course.concept,
            (layer.content.patches == POSITIVE).sum(),
        ),
    )
    own = Label.objects.filter(author=request.user.pk).exclude(photo=photo)
    context = {
        "photo": photo,
        "course": course,
        "queue": Queue(course.queue) if course.queue else None,
        "layers": layers,
        "active": active.concept,
        "presences": Label.Presence.choices,
        "last": own.select_related("photo", "concept").order_by("-saved_at").first(),
    }
    return render(request, "labelling/label.html", context, status=status)


@allow(Role.LABELLER)
@require_GET
def label_next(request: HttpRequest) -> HttpResponse:
    course = Course.of(request)
    if onward := course.onward("label_photo"):
        return redirect(onward)
    concept = course.subject()
    course = Course(concept.name, course.queue or Queue.IMPROVE)
    if photo_id := turns.take(request, concept, course.queue):
        return redirect(course.url("label_photo", photo_id))
    messages.info(request, f"No photo is left to label for “{concept}” in this queue.")
    return redirect("admin:index")


@allow(Role.LABELLER)
@require_POST
def label_skip(request: HttpRequest, pk: int) -> HttpResponse:
    course = Course.of(request)
    turns.skip(request, course.subject(), course.queue or Queue.IMPROVE, pk)
    return redirect(course.url("label_next"))


@allow(Role.LABELLER)
@require_POST
def label_restore(request: HttpRequest, pk: int, version: int) -> HttpResponse:
    label, course = get_object_or_404(Label, pk=pk), Course.of(request)
    try:
        if label.version != version:
            raise ConflictError(label)
        if saving.restore([label], cast(User, request.user)):
            messages.success(request, f"The previous version of “{label.concept}” is back.")
    except ConflictError as conflict:
        messages.error(request, str(conflict))
    if label.concept.name != course.concept:
        course = replace(course, concept=label.concept.name, queue="")
    return redirect(course.url("label_photo", label.photo_id))


@allow(Role.LABELLER)
@require_GET
def label_quality(request: HttpRequest, pk: int) -> HttpResponse:
    concept = get_object_or_404(Concept, pk=pk)
    context = {"concept": concept, "quality": measure(concept)}
    return render(request, "labelling/_progress.html", context)
