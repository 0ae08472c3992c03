"""Who is answering, and how fast."""

from datetime import timedelta

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import F
from django.utils import timezone

from evaluation.models import Participant, Picture, Study

POSTS_PER_MINUTE = 60
JOINS_PER_MINUTE = 300

_MINUTE = timedelta(minutes=1)


class TooFastError(Exception):
    pass


def user_key(user: User | AnonymousUser) -> str:
    return f"user {user.pk}"


def join(study: Study, key: str) -> Participant:
    if known := study.participants.filter(key=key).first():
        return known
    recent = study.participants.filter(joined_at__gt=timezone.now() - _MINUTE)
    if recent.count() >= JOINS_PER_MINUTE:
        raise TooFastError
    return study.participants.get_or_create(key=key)[0]


def count_post(participant: Participant) -> None:
    """Counted in the database, so that the limit holds across web processes."""
    now, row = timezone.now(), Participant.objects.filter(pk=participant.pk)
    if participant.minute_began <= now - _MINUTE:
        row.filter(minute_began=participant.minute_began).update(minute_began=now, posts=0)
    if not row.filter(posts__lt=POSTS_PER_MINUTE).update(posts=F("posts") + 1):
        raise TooFastError


def hidden_photos(study: Study) -> set[int]:
    hidden = study.pictures.exclude(state=Picture.State.APPROVED)
    return set(hidden.values_list("photo", flat=True))
