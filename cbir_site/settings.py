"""Settings. Whatever a user may change comes from a TESSERA_* variable: see docs/commands.md."""

import hashlib
import math
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs

from cbir_site import environment

SITE_PACKAGE = "cbir_site"
BASE_DIR = Path(__file__).resolve().parent.parent
# The wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS = Path(__file__).parent if (Path(__file__).parent / "templates").is_dir() else BASE_DIR

HOME = environment.folder("TESSERA_HOME") or platformdirs.user_data_path("tessera").resolve()
CACHE = environment.folder("TESSERA_CACHE") or platformdirs.user_cache_path("tessera")
MODEL_DIR = environment.folder("TESSERA_MODEL_DIR")
MODEL_CACHE = CACHE / "backbone"
os.environ.setdefault("NUMBA_CACHE_DIR", str(CACHE / "numba"))

SECRET_KEY = environment.open_home(HOME)

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = math.ceil(environment.positive("TESSERA_WORKERS", min(_CORES, 8)))
RESCAN_MINUTES = environment.positive("TESSERA_RESCAN_MINUTES", 30)
FILE_PATIENCE = environment.positive("TESSERA_FILE_SECONDS", 120)

PUBLIC_URL = environment.url(
    "TESSERA_PUBLIC_URL", ("http", "https"), "https://photos.example.org", bare=True
)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_TLS = PUBLIC_URL.startswith("https:")
if BEHIND_TLS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # Under the year that browsers' preload lists demand.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SESSION_COOKIE_NAME = "tessera_session"
CSRF_COOKIE_NAME = "tessera_csrf"
SESSION_COOKIE_AGE = 30 * 24 * 3600
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign_in"
AUTHENTICATION_BACKENDS = ["cbir_site.passwords.LimitedBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]

if _database := environment.url(
    "TESSERA_DATABASE_URL", ("postgres", "postgresql"), "postgres://user:password@host/tessera"
):
    DATABASES = {"default": environ.Env.db_url_config(_database) | {"CONN_HEALTH_CHECKS": True}}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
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

_redis = environment.url("TESSERA_REDIS_URL", ("redis", "rediss"), "redis://host:6379/0")
CELERY_BROKER_URL = _redis or "memory://"
if _redis:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 5, "socket_timeout": 10}
else:
    CELERY_BROKER_TRANSPORT = "cbir_site.broker:Transport"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# Named after the home, so that libraries which share a Redis wake only their own workers.
CELERY_TASK_DEFAULT_QUEUE = f"tessera-{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

INSTALLED_APPS = [
    "cbir_site",
    "retrieval.library",
    "retrieval.concepts",
    "retrieval.similarity",
    "evaluation",
    "evaluation.experiments",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "cbir_site.middleware.roomy_stack",
    "django.middleware.security.SecurityMiddleware",
    "cbir_site.middleware.response_headers",
    "cbir_site.middleware.reading_from_a_snapshot",
    "cbir_site.middleware.FullDiskMiddleware",
    "retrieval.stylesheet.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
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
                "retrieval.stylesheet",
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
