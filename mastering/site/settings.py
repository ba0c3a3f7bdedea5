"""Everything that varies comes from the environment, which the `samewise` command completes."""

import os
from datetime import timedelta
from urllib.parse import unquote

import dj_database_url
import django_stubs_ext
from csp.constants import NONE, SELF

from mastering.site import environment
from mastering.site.home import ASSETS, home

django_stubs_ext.monkeypatch()  # lets Django's classes take type parameters at run time

HOME = home()
SECRET_KEY = os.environ.get("SAMEWISE_SECRET_KEY", "")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += environment.words("SAMEWISE_ALLOWED_HOSTS")

_public = environment.url("SAMEWISE_URL", "https", "http")
PUBLIC_URL = _public.geturl()
if PUBLIC_URL:
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
TRUSTED_PROXIES = environment.networks("SAMEWISE_TRUSTED_PROXY", "127.0.0.1" if PUBLIC_URL else "")
METRICS_TOKEN = os.environ.get("SAMEWISE_METRICS_TOKEN", "")
JOBS_AT_ONCE = environment.number("SAMEWISE_JOBS_AT_ONCE", 2, most=64)
_half_of_the_gigabytes = max(1, environment.machine_memory() // 2 // 10**9)
JOB_MEMORY = 10**9 * environment.number("SAMEWISE_JOB_MEMORY_GB", _half_of_the_gigabytes, 100_000)
JOB_SILENCE = timedelta(seconds=environment.number("SAMEWISE_JOB_SILENCE_SECONDS", 30, most=86_400))

_smtp = environment.url("SAMEWISE_SMTP_URL", "smtps", "smtp+tls", "smtp")
SENDS_MAIL = bool(_smtp.hostname and PUBLIC_URL)
EMAIL_USE_SSL, EMAIL_USE_TLS = _smtp.scheme == "smtps", _smtp.scheme == "smtp+tls"
EMAIL_HOST = _smtp.hostname or ""
EMAIL_PORT = _smtp.port or {"smtps": 465, "smtp+tls": 587}.get(_smtp.scheme, 25)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("SAMEWISE_MAIL_FROM") or f"samewise@{ALLOWED_HOSTS[-1]}"

DATABASE_URL = os.environ.get("DATABASE_URL", "")
DATABASES = {
    "default": dj_database_url.parse(
        DATABASE_URL or "postgresql:///samewise", conn_max_age=600, conn_health_checks=True
    )
}
DATABASE_HOSTS = environment.words("SAMEWISE_DATABASE_HOSTS")
DATABASE_FOLDERS = environment.folders("SAMEWISE_DATABASE_FOLDERS")
DATABASE_DRIVERS = environment.words("SAMEWISE_DATABASE_DRIVERS")
SPARK_MASTERS = os.environ.get("SAMEWISE_SPARK_MASTERS", "").split()
WEBHOOK_TARGETS = environment.words("SAMEWISE_WEBHOOK_TARGETS")
WATCHED_FOLDERS = environment.folders("SAMEWISE_WATCHED_FOLDERS")
OUTSIDE_BROKER_URL = os.environ.get("CELERY_BROKER_URL")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "mastering.site",  # first, so that its commands replace the libraries'
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular_sidecar",  # Swagger UI's files
    "mastering.upkeep",
    "mastering.workflow",
    "mastering.graded",
    "mastering.linking",
    "mastering.merging",
    "mastering.related",
    "labeling.training",
    "labeling.clusters",
    "labeling.pairs",
    "mastering.entities",
    "mastering.blocking",
    "mastering.sources",
    "mastering.jobs",
    "mastering.projects",
]
MIDDLEWARE = [
    "mastering.site.monitoring.timed",
    "mastering.site.monitoring.probes",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "mastering.site.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "mastering.projects.submissions.Once",
    "mastering.site.middleware.Outages",
    "mastering.sources.derived.in_requests",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "mastering.site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "mastering.projects.templatetags.submissions",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "mastering.site.forms.Renderer"
STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is nothing to collect
# The attributes page posts three fields for each column.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
TIME_ZONE = "UTC"

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "mastering.projects.views.single_sign_on.Backend",
]
# By name and address together, so that nobody can lock a colleague out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username"]  # out of the log, as it may be a misplaced password
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"
OIDC_ISSUER = os.environ.get("SAMEWISE_OIDC_ISSUER", "")
OIDC_RP_CLIENT_ID = os.environ.get("SAMEWISE_OIDC_CLIENT_ID", "")
OIDC_RP_CLIENT_SECRET = os.environ.get("SAMEWISE_OIDC_CLIENT_SECRET", "")
OIDC_RP_SIGN_ALGO = "RS256"
OIDC_CREATE_USER = False
OIDC_USE_PKCE = True
OIDC_TIMEOUT = 10
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
# Browsers share cookies between the ports of one host, so these must not be another app's.
SESSION_COOKIE_NAME = "samewise_session"
CSRF_COOKIE_NAME = "samewise_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "mastering.projects.parsers.StorableJson",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "EXCEPTION_HANDLER": "mastering.projects.refusals.refuse",
    "URL_FORMAT_OVERRIDE": None,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "mastering.site.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        name: {"level": "ERROR"} for name in ("django", "waitress.queue", "pgmq", "psycopg")
    },
}
