"""The site's settings. What an operator may change comes from the environment."""

import gc
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any

import environ

from engine import limits
from webapp.data_folder import open_data_folder, stored_secret_key
from webapp.https import origin_and_host

# At its usual pace, collecting garbage takes a sixth of a process's start.
gc.set_threshold(max(gc.get_threshold()[0], 20_000))

env = environ.Env()

VERSION = version("pressmark")
DATA_FOLDER = open_data_folder()
SCRATCH_FOLDER = DATA_FOLDER / "scratch"
IMAGE_CACHE_FOLDER = DATA_FOLDER / "cache"
IMAGE_CACHE_BYTES = env.int("PRESSMARK_CACHE_MB", default=2048) * 1024**2

# A wheel carries templates/ and frontend/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = env.str("PRESSMARK_SECRET_KEY", default="") or stored_secret_key(DATA_FOLDER)
ROOT_URLCONF = "webapp.urls"
PARTS = "webapp.analyses.PARTS"
TIME_ZONE = env.str("PRESSMARK_TIME_ZONE", default="UTC")
LANGUAGE_CODE = "en-gb"
# The library's MARC organisation code or ISIL, for catalogue exports.
ORGANISATION_CODE = env.str("PRESSMARK_ORGANISATION_CODE", default="").strip()
# Whom harvesters may write to. OAI-PMH demands an address, so the default is plainly none.
ADMIN_EMAIL = env.str("PRESSMARK_ADMIN_EMAIL", default="").strip() or "nobody@example.invalid"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "django_q",
    "drf_spectacular",
    "rest_framework",
    "webapp.ui",
    "webapp.accounts",
    "webapp.collections",
    "webapp.runs",
    "webapp.search",
    "webapp.documents",
    "webapp.text",
    "webapp.findings",
    "webapp.intake",
    "webapp.labels",
    "webapp.links",
    "webapp.learning",
    "webapp.experiments",
    "webapp.genre",
    "webapp.pages",
    "webapp.fields",
    "webapp.ocr",
    "webapp.contents",
    "webapp.records",
    "webapp.audit",
    "webapp.acceptance",
    "webapp.public",
    "webapp.packaging",
    "webapp.demo",
]

MIDDLEWARE = [
    "webapp.ui.middleware.UnderLinks",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.ui.submissions.SubmitOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.ui.middleware.PrivateResponses",
    "axes.middleware.AxesMiddleware",
]

# Database and files

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any] = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", default="")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "database" / "site.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    # Without these, workers and web threads fail on each other's locks.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # 16 MB of cache, for 2: enough to hold an index that a long list is joined to.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-16000; "
        # What is deleted is overwritten, so that erased text does not lie in free pages.
        "PRAGMA secure_delete=ON",
    }
else:
    # Each end gives up on a silent peer within 20 seconds. Otherwise a machine that lost power
    # inside a transaction would keep its run locked for the two hours that TCP waits by default.
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 20,
        "keepalives_idle": 10,
        "keepalives_interval": 3,
        "keepalives_count": 3,
        "tcp_user_timeout": 20_000,
        "options": "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=3 "
        "-c tcp_keepalives_count=3",
    } | DATABASES["default"].get("OPTIONS", {})

# Several machines share this folder, and nothing else on their disks.
MEDIA_ROOT = Path(env.str("PRESSMARK_FILES", "") or DATA_FOLDER / "files").expanduser().resolve()
FILE_UPLOAD_TEMP_DIR = SCRATCH_FOLDER
STORAGES = {
    "default": {"BACKEND": "webapp.documents.storage.AtomicStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

Q_CLUSTER = {
    "name": "pressmark",
    "orm": "default",
    "broker_class": "webapp.runs.broker.RunBroker",
    "queue_limit": 1,
    "poll": 0.1,
    "save_limit": -1,
    "scheduler": False,
    "log_level": "ERROR",
    # Items have their own limits and leases, so django-q2's are set out of reach.
    "timeout": 86_400,
    "retry": 4 * 86_400,
    "recycle": 10**12,
}

# Access

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "collections:list"
LOGOUT_REDIRECT_URL = "accounts:login"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and address together: a reading room shares one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "webapp.accounts.throttling.name_tried"
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username", "password", "next"]

# Cookies ignore the port, so other sites on this host must not share their names.
SESSION_COOKIE_NAME = "pressmark_session"
CSRF_COOKIE_NAME = "pressmark_csrf"
CSRF_COOKIE_HTTPONLY = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "base-uri": ["'none'"],
        "connect-src": ["'self'"],
        "font-src": ["'self'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "img-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
    }
}

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = limits.REQUEST_FIELDS
DATA_UPLOAD_MAX_NUMBER_FILES = limits.REQUEST_FILES

# HTTPS

PUBLIC_URL, _public_host = origin_and_host(env.str("PRESSMARK_URL", default=""))
ALLOWED_HOSTS = env.list("PRESSMARK_ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])
# Browsers report this header as an error on a local network's plain HTTP.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if PUBLIC_URL else None
# The web server takes the scheme and the client's address from this one peer and no other.
# So Django needs no SECURE_PROXY_SSL_HEADER, and log-in throttling no help.
TRUSTED_PROXY = None
if PUBLIC_URL:
    TRUSTED_PROXY = env.str("PRESSMARK_PROXY", default="127.0.0.1")
    ALLOWED_HOSTS.append(_public_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = int(timedelta(days=365).total_seconds())
    # HSTS binds this host alone: the names under it may be other people's sites.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Pages and API

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "webapp.ui.templatetags.ui",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "webapp.collections.access.collection_context",
            ],
        },
    }
]
FORM_RENDERER = "webapp.ui.forms.Renderer"
MESSAGE_STORAGE = "webapp.ui.messages.MessageStorage"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "frontend"]
WHITENOISE_USE_FINDERS = True

FILTERS_EMPTY_CHOICE_LABEL = "Any"
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "webapp.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "webapp.ui.parsing.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "webapp.ui.api_defaults.AnyAccept",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "webapp.ui.api_defaults.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "webapp.ui.api.handle_exception",
    "NON_FIELD_ERRORS_KEY": "detail",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Pressmark",
    "VERSION": VERSION,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    # Several models have a "state" or an "outcome"; each schema lists its own choices in place.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "webapp.logs.WithoutSecrets",
            "format": "{asctime} {levelname} {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
