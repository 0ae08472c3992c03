"""Settings. Whatever a user may change comes from a TESSERA_* variable: see docs/commands.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from cbir_site.secret_key import secret_key

env = environ.Env()


def _folder(variable: str) -> Path | None:
    return Path(value).expanduser().resolve() if (value := os.environ.get(variable)) else None


SITE_PACKAGE = "cbir_site"
BASE_DIR = Path(__file__).resolve().parent.parent
# The wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS = Path(__file__).parent if (Path(__file__).parent / "templates").is_dir() else BASE_DIR

HOME = _folder("TESSERA_HOME") or platformdirs.user_data_path("tessera").resolve()
CACHE = _folder("TESSERA_CACHE") or platformdirs.user_cache_path("tessera")
MODEL_DIR = _folder("TESSERA_MODEL_DIR")
MODEL_CACHE = CACHE / "backbone"
os.environ.setdefault("NUMBA_CACHE_DIR", str(CACHE / "numba"))

try:
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = secret_key(HOME)
except OSError as error:
    raise ImproperlyConfigured(f"TESSERA_HOME cannot be used: {error}") from error

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = env.int("TESSERA_WORKERS", min(_CORES, 8))
RESCAN_MINUTES = env.float("TESSERA_RESCAN_MINUTES", 30)
FILE_PATIENCE = env.float("TESSERA_FILE_SECONDS", 120)

PUBLIC_URL = os.environ.get("TESSERA_PUBLIC_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("TESSERA_PUBLIC_URL must look like https://photos.example.org")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SESSION_COOKIE_NAME = "tessera_session"
CSRF_COOKIE_NAME = "tessera_csrf"
SESSION_COOKIE_AGE = 30 * 24 * 3600
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign_in"

if os.environ.get("TESSERA_DATABASE_URL"):
    DATABASES = {"default": env.db_url("TESSERA_DATABASE_URL") | {"CONN_HEALTH_CHECKS": True}}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "tessera.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
DATABASES["default"]["CONN_MAX_AGE"] = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = os.environ.get("TESSERA_REDIS_URL") or "memory://"
if not os.environ.get("TESSERA_REDIS_URL"):
    CELERY_BROKER_TRANSPORT = "cbir_site.broker:Transport"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "tessera"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

INSTALLED_APPS = [
    "cbir_site",
    "retrieval.library",
    "retrieval.concepts",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "cbir_site.middleware.response_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "retrieval.access.RoleMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "cbir_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "retrieval.access.roles",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "retrieval.library.templatetags.formats",
            ],
        },
    }
]
STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # So that there is no collectstatic step, and nothing to write.

MAX_UPLOAD_BYTES = 200_000_000

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {message}", "style": "{", "datefmt": "%X"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
