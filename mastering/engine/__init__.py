"""Entity resolution without Django, Celery or Postgres: Arrow tables and specs in and out."""
