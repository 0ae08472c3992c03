"""Handing out a queue's photos, so that nobody gets one that they skipped or another is on."""

from django.core.cache import cache
from django.http import HttpRequest

from retrieval.concepts.models import Concept
from retrieval.concepts.teaching.queues import next_photos

_REMEMBERED_SKIPS = 500
_HOLD_SECONDS = 600


def skip(request: HttpRequest, concept: Concept, queue: str, photo_id: int) -> None:
    key = _key(concept, queue)
    earlier = request.session.get(key, [])
    request.session[key] = [*earlier, photo_id][-_REMEMBERED_SKIPS:]


def take(request: HttpRequest, concept: Concept, queue: str) -> int | None:
    """The next photo. When none is left, the skipped ones rejoin the queue for the next visit."""
    key = _key(concept, queue)
    # Only a courtesy, as each web process has its own: the labels' versions are the safeguard.
    held = cache.get(key, {})
    held.pop(request.user.pk, None)
    avoided = {*request.session.get(key, []), *held.values()}
    if not (found := next_photos(concept, queue, avoided, count=1)):
        request.session.pop(key, None)
        return None
    cache.set(key, {**held, request.user.pk: found[0]}, _HOLD_SECONDS)
    return found[0]


def _key(concept: Concept, queue: str) -> str:
    return f"labelling-{concept.pk}-{queue}"
