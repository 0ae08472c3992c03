"""Filters and tags that every template has."""

from datetime import timedelta

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from retrieval.library import paths

register = template.Library()
register.filter("legible", paths.legible)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    """0.853 as "85 %", and a dash for a share that does not exist."""
    return f"{100 * share:.{digits}f}\N{NO-BREAK SPACE}%" if share not in (None, "") else "–"


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, label: str, view: str) -> SafeString:
    """A link that is marked as current on its own page and on those below it."""
    url, path = reverse(view), context["request"].path
    current = path == url or (url != "/" and path.startswith(url))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, str(current).lower(), label)


@register.filter
def roughly(duration: timedelta) -> str:
    seconds = duration.total_seconds()
    if seconds < 55:
        return f"about {5 * round(seconds / 5) or 5} seconds"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
