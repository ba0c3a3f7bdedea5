"""Entity resolution with no Django, Celery or Postgres: Arrow tables and frozen specs in and out."""
