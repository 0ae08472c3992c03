"""The owner's pages for setting up and running a study."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.db.models import Count, Max, Min, Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from evaluation.models import Invitation, Picture, Study
from evaluation.studies import lifecycle, preview
from evaluation.studies.design import DesignForm, SettingsForm
from evaluation.studies.forms import (
    CategoriesForm,
    ExclusionForm,
    InvitationForm,
    PreviewForm,
)
from evaluation.studies.preparing import request_preparation
from evaluation.survey import invitations
from retrieval.fields import whole_number
from retrieval.library.commands import validated
from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.library.models import Folder
from retrieval.similarity.categories import CATEGORY_CHOICES

View = Callable[..., HttpResponseBase]


def on_study(view: View) -> View:
    """Hand the view its study, and show what it refuses on the study's page."""

    @wraps(view)
    def with_study(request: HttpRequest, pk: int, **kwargs: Any) -> HttpResponseBase:
        study = get_object_or_404(Study, pk=pk)
        try:
            return view(request, study, **kwargs)
        except LibraryError as error:
            messages.error(request, str(error))
            return redirect(study)

    return with_study


@require_GET
def studies(request: HttpRequest) -> HttpResponse:
    rated = Q(participants__trials__grade__isnull=False)
    rows = Study.objects.annotate(
        answers=Count("participants__trials", filter=rated),
        people=Count("participants", filter=rated, distinct=True),
    )
    context = {"studies": rows.prefetch_related("conditions").order_by("-pk"), "scope": scope()}
    return render(request, "evaluation/studies.html", context)


def new(request: HttpRequest) -> HttpResponse:
    return _edit(request, Study())


@on_study
def edit(request: HttpRequest, study: Study) -> HttpResponse:
    return _edit(request, study)


def _edit(request: HttpRequest, study: Study) -> HttpResponse:
    form_class = DesignForm if study.is_draft else SettingsForm
    form = form_class(request.POST or None, request.FILES or None, study=study)
    if not form.is_valid():
        folders = Folder.objects.filter(kind=Folder.Kind.ORIGINALS)
        context = {"study": study, "form": form, "folders": folders}
        return render(request, "evaluation/design.html", context)
    form.save()
    if form.matched and (unknown := form.matched.unknown):
        text = (
            f"Not in the library, and left out: {', '.join(unknown[:5])} ({len(unknown)} in all)."
        )
        messages.warning(request, text)
    return redirect(study)


@on_study
@require_GET
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    links = [(each, invitations.link_of(each)) for each in study.invitations.all()]
    context = {
        "study": study,
        "links": links,
        "links_are_local": invitations.links_are_local(),
        "answers": study.trials.exclude(grade=None).count(),
        "judgements": study.judgements.count(),
        **study.pictures.filter(state=Picture.State.NEW).aggregate(
            unapproved=Count("pk"), before_unapproved=Min("pk") - 1
        ),
    }
    return render(request, "evaluation/overview.html", context)


@on_study
def queries(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        form = validated(CategoriesForm, request.POST, study=study)
        lifecycle.set_categories(study, form.to_categories())
        messages.success(request, "The categories are saved.")
        return redirect(request.path)
    context = {
        "study": study,
        "queries": study.queries.select_related("photo").defer("relevant"),
        "categories": CATEGORY_CHOICES,
        "fixed": lifecycle.categories_are_fixed(study),
    }
    return render(request, "evaluation/queries.html", context)


@on_study
def pictures(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return _exclude(request, study)
    new = study.pictures.filter(state=Picture.State.NEW)
    context = {
        "study": study,
        "page": preview.preview(study, whole_number(request.GET.get("after"))),
        "excluded": preview.shown(study.pictures.filter(state=Picture.State.EXCLUDED)),
        **new.aggregate(unapproved=Count("pk"), last_batch=Max("batch")),
    }
    return render(request, "evaluation/pictures.html", context)


def _exclude(request: HttpRequest, study: Study) -> HttpResponse:
    """Turning the page excludes too, or the ticks would be lost."""
    if (form := ExclusionForm(request.POST, study)).is_valid():
        chosen = [picture.pk for picture in form.cleaned_data["pictures"]]
        lifecycle.set_excluded(study, chosen, not form.cleaned_data["restore"])
    elif "after" not in request.POST:
        messages.error(request, "Tick some of these pictures first.")
    after = whole_number(request.POST.get("after", request.GET.get("after")))
    return redirect(reverse("evaluation:pictures", args=[study.pk], query={"after": after}))


@on_study
@require_POST
def approve(request: HttpRequest, study: Study) -> HttpResponse:
    if "pictures" in request.POST:  # Ticked as unfit to show, and then the other button pressed.
        messages.warning(request, "The ticked pictures were excluded first. Look once more.")
        return _exclude(request, study)
    seen = validated(PreviewForm, request.POST).cleaned_data
    if study.is_draft:
        lifecycle.open_study(study, seen["revision"])
    else:
        lifecycle.approve(study, seen["batch"])
    return redirect(study)


@on_study
@require_POST
def control(request: HttpRequest, study: Study, action: str) -> HttpResponse:
    if action == "delete":
        lifecycle.delete_study(study)
        return redirect("evaluation:studies")
    if action == "retry":
        request_preparation(study)
    else:
        lifecycle.set_open(study, action == "reopen")
    return redirect(study)


@on_study
@require_POST
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    data = validated(InvitationForm, request.POST).cleaned_data
    if data["kind"] == Invitation.Kind.JUDGING and not study.is_judged:
        raise LibraryError("This study does not take its ground truth from judges.")
    invitations.invite(study, **data)
    return redirect(study)


@on_study
@require_POST
def revoke(request: HttpRequest, study: Study, invitation: int) -> HttpResponse:
    study.invitations.filter(pk=invitation).update(revoked=True)
    return redirect(study)
