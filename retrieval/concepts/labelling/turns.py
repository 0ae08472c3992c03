"""Handing out a queue's photos, so that nobody gets one that they skipped or another is on."""

from django.core.cache import cache
from django.http import HttpRequest

from retrieval.concepts.models import Concept
from retrieval.concepts.teaching.queues import next_photos

_REMEMBERED_SKIPS = 500
_HOLD_SECONDS = 600


def skip(request: HttpRequest, concept: Concept, photo_id: int) -> None:
    earlier = request.session.get(_key(concept), [])
    request.session[_key(concept)] = [*earlier, photo_id][-_REMEMBERED_SKIPS:]


def take(request: HttpRequest, concept: Concept, queue: str) -> int | None:
    """The next photo. When none is left, the skipped ones rejoin the queue for the next visit."""
    # Only a courtesy, as each web process has its own: the labels' versions are the safeguard.
    held = cache.get(_key(concept), {})
    held.pop(request.user.pk, None)
    avoided = {*request.session.get(_key(concept), []), *held.values()}
    if not (found := next_photos(concept, queue, avoided, count=1)):
        request.session.pop(_key(concept), None)
        return None
    cache.set(_key(concept), {**held, request.user.pk: found[0]}, _HOLD_SECONDS)
    return found[0]


def _key(concept: Concept) -> str:
    return f"labelling-{concept.pk}"
