"""Carries Celery's messages in the same Postgres database that holds everything else."""

from django.conf import settings
from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool

_POOLED = {"prepare_threshold": None}  # PgBouncer does not keep prepared statements


class Transport(pgmq.Transport):  # type: ignore[misc]
    def _create_pgmq_client(self) -> PGMQueue:
        # The stock client rebuilds the URL from five of its parts, and so drops sslmode.
        pool = ConnectionPool(
            settings.DATABASE_URL, min_size=1, max_size=4, open=True, kwargs=_POOLED
        )
        return PGMQueue(pool=pool, conn_string=None, init_extension=False)

    def close_connection(self, connection: object) -> None:
        client = self._pgmq_client
        pool = client and client.pool
        super().close_connection(connection)
        if pool:
            pool.close()
