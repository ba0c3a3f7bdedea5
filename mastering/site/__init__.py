"""Holds the settings, routes, Celery app, and `samewise` command with its embedded Postgres."""
