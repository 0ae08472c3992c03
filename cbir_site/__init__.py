"""The site: settings, addresses, sign-in and the commands that span the apps."""

from cbir_site.celery import app as celery_app

__all__ = ["celery_app"]
