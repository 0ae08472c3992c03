from celery import Celery

app = Celery("tessera", include=["retrieval.library.jobs"], fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
