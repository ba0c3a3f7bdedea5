"""SQL Server has no read-only transaction, so a query's transaction is only rolled back."""

import sqlalchemy as sa

from mastering.sources.connectors.base import CONNECT_SECONDS, STATEMENT_SECONDS
from mastering.sources.connectors.database import Database


class SqlServer(Database):
    dialect = "mssql+pymssql"
    text = sa.NVARCHAR()

    def engine(self, *, read_only: bool) -> sa.Engine:
        return self.engine_with(
            self.address.options, login_timeout=CONNECT_SECONDS, timeout=STATEMENT_SECONDS
        )

    def reason(self, error: BaseException) -> str:
        """pymssql gives a number and then bytes, sometimes within a tuple."""
        said = error.args[-1]
        said = said[-1] if isinstance(said, tuple) else said
        return " ".join(
            (said.decode(errors="replace") if isinstance(said, bytes) else said).split()
        )
