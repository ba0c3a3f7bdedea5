"""Resolves entities without Django, Celery or Postgres: Arrow tables and specs go in and out."""
