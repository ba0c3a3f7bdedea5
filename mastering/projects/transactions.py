"""A managed Postgres ends transactions that idle or last, as ours do while a job computes."""

NO_TIMEOUTS = """
    SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"""
"""This lifts both limits until the transaction ends, so a pooled session is left as it was."""
