"""The endpoint that load balancers and monitors ask. It tells nothing about the photos."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from retrieval.library import jobs, presence
from retrieval.library.models import Job


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """503 only without the database: searching needs neither broker nor workers."""
    parts = {
        "database": _works(Job.objects.exists),
        "broker": _works(jobs.check_broker),
        "workers": bool(presence.live_workers()),
    }
    status = "ok" if all(parts.values()) else "degraded" if parts["database"] else "down"
    return JsonResponse({"status": status, **parts}, status=200 if parts["database"] else 503)


def _works(probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception:
        return False
    return True
