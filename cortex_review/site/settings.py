"""Django's settings, from the environment. docs/deployment.md lists what an operator may set."""

import hashlib
import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.conf import global_settings

from cortex_review.common.errors import UserError
from cortex_review.common.home import SECRET_FILE, home_folder, stored_secret

env = environ.Env()
HOME = home_folder()
UI_FOLDER = Path(__file__).parent / "ui"
CACHE_BYTES = int(float(env.str("CORTEX_REVIEW_CACHE_GB", "") or 20) * 1e9)
SCAN_ROOTS = [root for root in env.str("CORTEX_REVIEW_SCAN_ROOTS", "").split(os.pathsep) if root]
SITE_URL = env.str("CORTEX_REVIEW_URL", "").rstrip("/")
# Read directly, since django-environ takes a value that starts with $ for the name of another.
SECRET_KEY = os.environ.get("CORTEX_REVIEW_SECRET_KEY") or stored_secret(HOME)
BUCKET = env.str("CORTEX_REVIEW_S3_BUCKET", "").removeprefix("s3://").strip("/")
PROXIES = int(env.str("CORTEX_REVIEW_PROXIES", "") or 0)
IDLE_SECONDS = 60 * float(env.str("CORTEX_REVIEW_IDLE_MINUTES", "") or 60)
REQUIRE_SECOND_FACTOR = env.bool("CORTEX_REVIEW_REQUIRE_SECOND_FACTOR", False)
OIDC_URL = env.str("CORTEX_REVIEW_OIDC_URL", "").rstrip("/")
OIDC_NAME = env.str("CORTEX_REVIEW_OIDC_NAME", "") or "single sign-on"
OIDC_CLAIM = env.str("CORTEX_REVIEW_OIDC_CLAIM", "") or "email"
MODEL_URL = env.str("CORTEX_REVIEW_MODEL_URL", "")
MODEL_KEY = os.environ.get("CORTEX_REVIEW_MODEL_KEY", "")
MODEL_NAME = env.str("CORTEX_REVIEW_MODEL", "")
MODEL_CONCURRENCY = max(1, int(env.str("CORTEX_REVIEW_MODEL_CONCURRENCY", "") or 4))
MODEL_TIMEOUT = float(env.str("CORTEX_REVIEW_MODEL_TIMEOUT", "") or 300)
MODEL_REPLY_TOKENS = max(0, int(env.str("CORTEX_REVIEW_MODEL_REPLY_TOKENS", "") or 0))
_temperature = env.str("CORTEX_REVIEW_MODEL_TEMPERATURE", "")
MODEL_TEMPERATURE = float(_temperature) if _temperature else None
MODEL_REASONING_EFFORT = env.str("CORTEX_REVIEW_MODEL_REASONING_EFFORT", "")
MODEL_RETRIES = 5

_site = urlsplit(SITE_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("CORTEX_REVIEW_ALLOWED_HOSTS", default=[])]
if _site.hostname:
    ALLOWED_HOSTS.append(_site.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
if _site.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Health checks and scripts on the server itself reach it without the proxy.
    SECURE_REDIRECT_EXEMPT = ["^healthz", "^api/"]

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "cortex-review.sqlite3"}
}
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # On macOS, only fullfsync waits for the drive's own cache. Elsewhere it does nothing.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("application_name", "cortex-review")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if BUCKET:
    from botocore.config import Config

    if not os.environ.get("CORTEX_REVIEW_SECRET_KEY"):
        raise UserError(
            "With CORTEX_REVIEW_S3_BUCKET, give every process the same CORTEX_REVIEW_SECRET_KEY. "
            f"To keep the present one, take it from {HOME / SECRET_FILE}."
        )
    STORAGES = global_settings.STORAGES | {
        "bucket": {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {
                "bucket_name": BUCKET.partition("/")[0],
                "location": BUCKET.partition("/")[2],
                "endpoint_url": env.str("CORTEX_REVIEW_S3_URL", "") or None,
                "client_config": Config(
                    connect_timeout=2,
                    read_timeout=20,
                    retries={"total_max_attempts": 2},
                    # Many S3-compatible stores do not take the checksums that are otherwise sent.
                    request_checksum_calculation="when_required",
                ),
            },
        }
    }
FILE_UPLOAD_TEMP_DIR = HOME / "cache/scratch"

CELERY_BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{HOME / 'broker.sqlite3'}"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = (
    {"connect_args": {"timeout": 20}}
    if CELERY_BROKER_URL.startswith("sqla+")
    # A request must not wait on a broker that is down: the sweeper offers the job again.
    else {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

FEATURE_APPS = [
    "accounts",
    "jobs",
    "scans",
    "traces",
    "scoring",
    "batches",
    "anatomy",
    "reviews",
    "findings",
    "runs",
    "reports",
    "exports",
    "operations",
]
INSTALLED_APPS = [
    *(f"cortex_review.{app}" for app in [*FEATURE_APPS, "demo", "site"]),
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "cortex_review.site.headers.guarded",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "cortex_review.accounts.sessions.idle_time_out",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "cortex_review.site.urls"
WSGI_APPLICATION = "cortex_review.site.wsgi.application"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
DATA_UPLOAD_MAX_MEMORY_SIZE = 4_000_000
USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [UI_FOLDER] if UI_FOLDER.is_dir() else []
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/assets/"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
_VALIDATION = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATION}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATION}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATION}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATION}.NumericPasswordValidator"},
]
# Browsers share cookies between ports, so the demo and real work would sign each other out.
SESSION_COOKIE_NAME = f"cortex_review_{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:6]}"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "cortex_review.accounts.lockout.throttled_name"
AXES_CLIENT_IP_CALLABLE = "cortex_review.accounts.lockout.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
SILENCED_SYSTEM_CHECKS = [
    # SQLite cannot add columns to an index, and needs none of them.
    "models.W040",
    # The sign-in view answers a lockout itself, in the API's own shape.
    "axes.W002",
    # Browsers' HSTS preload list takes whole domains only, and that is for the domain's owner to ask.
    "security.W021",
]

ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SIGNUP_FIELDS = ["username*"]
MFA_TOTP_ISSUER = "CORTEX Review"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "cortex_review.accounts.sign_on.Adapter"
# The content security policy lets no form lead to another site, so a link starts it.
SOCIALACCOUNT_LOGIN_ON_GET = True
_provider = {
    "provider_id": "oidc",
    "name": OIDC_NAME,
    "client_id": os.environ.get("CORTEX_REVIEW_OIDC_CLIENT_ID", ""),
    "secret": os.environ.get("CORTEX_REVIEW_OIDC_CLIENT_SECRET", ""),
    "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True},
}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider] if OIDC_URL else []}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "cortex_review.accounts.authentication.TokenAuthentication",
        "cortex_review.accounts.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["cortex_review.accounts.permissions.IsAdmin"],
    "DEFAULT_PARSER_CLASSES": ["cortex_review.common.api_defaults.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "cortex_review.common.api_defaults.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "cortex_review.common.api_defaults.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "cortex_review.common.api_errors.answer_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "CORTEX Review",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Token …`. An error is `{detail, code}`.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "cortex_review.site.logs.Discreet",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
