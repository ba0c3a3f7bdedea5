"""Lets work that cannot report progress for a long time learn that its job was cancelled."""

from collections.abc import Callable
from contextvars import ContextVar

cancel_check: ContextVar[Callable[[], None]] = ContextVar("cancel_check", default=lambda: None)
"""While a job runs, this holds a function that raises once the job is no longer wanted."""
