"""Everything that varies comes from the environment, which the `samewise` command completes."""

import os

import dj_database_url
import django_stubs_ext
from csp.constants import NONE, SELF

from mastering.site.home import ASSETS, home

django_stubs_ext.monkeypatch()  # lets Django's classes take type parameters at run time

HOME = home()
SECRET_KEY = os.environ.get("SAMEWISE_SECRET_KEY", "")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += os.environ.get("SAMEWISE_ALLOWED_HOSTS", "").replace(",", " ").split()

DATABASE_URL = os.environ.get("DATABASE_URL", "")
DATABASES = {
    "default": dj_database_url.parse(
        DATABASE_URL or "postgresql:///samewise", conn_max_age=600, conn_health_checks=True
    )
}
DATABASE_HOSTS = os.environ.get("SAMEWISE_DATABASE_HOSTS", "").replace(",", " ").split()
WEBHOOK_TARGETS = os.environ.get("SAMEWISE_WEBHOOK_TARGETS", "").replace(",", " ").split()
WATCHED_FOLDERS = [*filter(None, os.environ.get("SAMEWISE_WATCHED_FOLDERS", "").split(os.pathsep))]
OUTSIDE_BROKER_URL = os.environ.get("CELERY_BROKER_URL")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "mastering.site",
    "labeling.upkeep",
    "labeling.workflow",
    "labeling.graded",
    "labeling.merging",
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
]
ROOT_URLCONF = "mastering.site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.contrib.humanize.templatetags.humanize"],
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
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("django", "waitress.queue", "pgmq")},
}
