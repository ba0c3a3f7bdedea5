"""Logs hold no record's values: not in an error's message, a library's arguments or an address."""

import copy
import logging
import traceback
from collections.abc import Mapping
from typing import Any

import psycopg

from mastering.projects.outages import is_database_gone, is_disk_full

_CAREFUL_LOGGERS = ("mastering.", "labeling.", "axes.")
_TASK_KEYS = ("name", "id", "description")


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.exc_text = None
        if route := getattr(getattr(record, "request", None), "resolver_match", None):
            record.msg = f"{getattr(record, 'status_code', '')} at {route.route}"
            record.args = ()
        elif isinstance(record.args, Mapping):
            record.args = {k: v if k in _TASK_KEYS else _safe(v) for k, v in record.args.items()}
        elif not record.name.startswith(_CAREFUL_LOGGERS):
            record.args = tuple(map(_safe, record.args or ()))
        if isinstance(record.msg, BaseException):
            record.msg = _safe(record.msg)
        return super().format(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        """Tells where each error of the chain was raised, and its type."""
        error, chain = ei[1], list[BaseException]()
        while isinstance(error, BaseException) and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join(
            f"Traceback:\n{''.join(traceback.format_tb(each.__traceback__))}{_safe(each)}"
            for each in reversed(chain)
        )


def _safe(value: object) -> object:
    if not isinstance(value, BaseException):
        return value if isinstance(value, int | float) else "…"
    name = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
    if is_disk_full(value):
        return f"{name}: the disk is full"
    if is_database_gone(value):
        return f"{name}: the database does not answer"
    if isinstance(value, psycopg.Error) and value.sqlstate:
        return f"{name}: SQLSTATE {value.sqlstate}"
    return f"{name}: errno {value.errno}" if isinstance(value, OSError) and value.errno else name
