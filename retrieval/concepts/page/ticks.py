"""Ticked photos. The browser keeps their ids and names them in the address, as `photos=3,8,5`."""

from django.http import HttpRequest

from retrieval.fields import ids
from retrieval.library.models import Photo

MOST_TICKED = 500  # Their address then stays within the 8 KB that proxies allow.


def photos(request: HttpRequest) -> list[Photo]:
    """In the order in which they were ticked."""
    asked = list(dict.fromkeys(ids(request.GET.get("photos", "").split(","))))[:MOST_TICKED]
    found = Photo.objects.in_bulk(asked)
    return [found[pk] for pk in asked if pk in found]
