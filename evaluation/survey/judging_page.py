"""The page on which one judges, by invitation or in the admin, and corrects what one saved."""

from collections.abc import Mapping, Set
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.models import Participant, Study
from evaluation.survey import judging
from evaluation.survey.forms import SheetForm
from retrieval.fields import whole_number


def respond(
    request: HttpRequest,
    judge: Participant,
    template: str,
    context: Mapping[str, Any],
    hidden: Set[int] = frozenset(),
) -> HttpResponse:
    study, status = judge.study, HTTPStatus.OK
    if request.method == "POST":
        if (form := SheetForm(request.POST, study, hidden)).is_valid():
            judging.record(judge, **form.cleaned_data)
            if "saved" not in request.GET:
                return redirect(request.get_full_path())
            messages.success(request, "Your correction is saved.")
            return redirect(request.path)
        messages.error(request, "That answer was not understood. Please give it again.")
        status = HTTPStatus.BAD_REQUEST
    if "saved" in request.GET:
        shown = _saved(study, judge, hidden, whole_number(request.GET["saved"]))
    else:
        skip = whole_number(request.GET.get("skip"))
        shown = {
            "sheet": judging.next_sheet(study, judge, hidden, skip),
            "skip": skip + 1,
            "has_saved": judge.judgements.exists(),
        }
    return render(request, template, {**context, **shown}, status=status)


def _saved(study: Study, judge: Participant, hidden: Set[int], number: int) -> dict[str, Any]:
    """The sheet of that number, or else the list of them all."""
    sheets = dict(enumerate(judging.saved_sheets(study, judge, hidden), start=1))
    if number in sheets:
        return {"sheet": sheets[number].reopened(study), "correcting": True}
    return {"saved": list(reversed(sheets.items()))}
