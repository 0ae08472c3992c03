"""The pages behind an invitation. They name no photo, condition or study."""

import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.templatetags.static import static
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from evaluation.models import Invitation, Participant, Picture, Study
from evaluation.scoring.satisfaction import GRADES
from evaluation.survey import invitations, judging_page, participants, rating
from evaluation.survey.forms import RatingForm
from retrieval.library import pictures

COOKIE = "tessera_participant"

View = Callable[..., HttpResponse]


def _notice(request: HttpRequest, kind: str, status: int = HTTPStatus.OK) -> HttpResponse:
    context = {"kind": kind, "limit": participants.POSTS_PER_MINUTE}
    return render(request, "evaluation/survey/notice.html", context, status=status)


def by_invitation(view: View) -> View:
    """Let in the holder of a valid link to an open study, and hand the view that invitation."""

    @login_not_required
    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        if (invitation := invitations.opened_by(token)) is None:
            return _notice(request, "unknown", HTTPStatus.NOT_FOUND)
        if not invitation.is_valid:
            return _notice(request, "ended", HTTPStatus.GONE)
        if not invitation.study.is_open:
            return _notice(request, "closed", HTTPStatus.GONE)
        try:
            return view(request, invitation, **kwargs)
        except participants.TooFastError:
            response = _notice(request, "too fast", HTTPStatus.TOO_MANY_REQUESTS)
            response.headers["Retry-After"] = "60"
            return response

    return guarded


@by_invitation
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def invited(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    study, judges = invitation.study, invitation.kind == Invitation.Kind.JUDGING
    if judges and request.user.is_authenticated:  # Or they would count again in the admin.
        key = participants.user_key(request.user)
    elif cookie := request.COOKIES.get(COOKIE):
        key = invitations.digest(cookie)
    elif request.method == "POST":
        return _notice(request, "no cookie", HTTPStatus.BAD_REQUEST)
    else:
        return _welcome(request, invitation)

    if "start" in request.POST:
        participants.join(study, key)
        return redirect(request.path)
    participant = study.participants.filter(key=key).first()
    if participant is None:
        return _welcome(request, invitation)
    if request.method == "POST":
        participants.count_post(participant)
    if judges:
        hidden = participants.hidden_photos(study)
        return judging_page.respond(
            request, participant, "evaluation/survey/judge.html", {}, hidden
        )
    return _rate(request, study, participant)


def _welcome(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    """Nobody takes part until they press Start: mail scanners and chat previews open links too."""
    response = render(request, "evaluation/survey/welcome.html", {"invitation": invitation})
    response.set_cookie(
        COOKIE,
        request.COOKIES.get(COOKIE) or secrets.token_urlsafe(),
        max_age=timedelta(days=365),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _rate(request: HttpRequest, study: Study, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        if not (form := RatingForm(request.POST)).is_valid():
            return _notice(request, "not understood", HTTPStatus.BAD_REQUEST)
        rating.answer(participant, **form.cleaned_data)
        return redirect(request.path)
    if (turn := rating.current_turn(study, participant)) is None:
        return _notice(request, "thanks")
    query, *results = study.pictures_of([turn.query, *turn.results])
    context = {"turn": turn, "query": query, "results": results, "grades": GRADES}
    return render(request, "evaluation/survey/rate.html", context)


@by_invitation
@require_GET
def picture(request: HttpRequest, invitation: Invitation, pk: int) -> HttpResponse:
    approved = invitation.study.pictures.filter(state=Picture.State.APPROVED)
    photo = get_object_or_404(approved.select_related("photo"), pk=pk).photo
    content = pictures.thumbnail(photo.digest) or pictures.preview(photo)
    if content is None:
        return redirect(static("img/no-picture.svg"))
    return HttpResponse(content, "image/jpeg", headers={"Cache-Control": "private, max-age=600"})
