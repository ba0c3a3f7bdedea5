"""Settings, routes, the Celery app, and the `samewise` command with its embedded Postgres."""
