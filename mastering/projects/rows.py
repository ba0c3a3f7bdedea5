"""Reads and adds rows with plain SQL, for the statements that every request or answer makes.

The ORM takes several times as long to build one of these as Postgres takes to run it. Names and
conditions come from the code, and all else is a parameter. No signal is sent.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, Model
from django.dispatch import receiver

_Row = TypeVar("_Row", bound=Model)
Parameters = Sequence[Any] | Mapping[str, Any]

_ROWS_AT_ONCE = 2_000


def execute(statement: str, parameters: Parameters) -> list[tuple[Any, ...]]:
    """Runs a statement, and gives the rows that it returns, if any."""
    connection = connections[DEFAULT_DB_ALIAS]
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    # Django's own cursors write the values into the text, so Postgres plans each call afresh.
    with CursorWrapper(psycopg.Cursor(connection.connection), connection) as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.rownumber is not None else []


@receiver(connection_created)
def _prepare_statements(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Lets `execute` keep its plans, unless a pooler hands its statements to several sessions."""
    session = connection.connection
    if session.execute("SELECT pg_backend_pid()").fetchone() == (session.info.backend_pid,):
        session.prepare_threshold = 1


def select(
    model: type[_Row], condition: str, parameters: Parameters, related: Sequence[str] = ()
) -> list[_Row]:
    """Gives the rows that meet a condition, with the rows that their `related` keys point to."""
    keys: list[Any] = [model._meta.get_field(name) for name in related]
    others = [key.related_model for key in keys]
    table = model._meta.db_table
    joins = (
        f"JOIN {other._meta.db_table} ON {other._meta.db_table}.id = {table}.{key.column}"
        for key, other in zip(keys, others, strict=True)
    )
    columns = ", ".join(map(columns_of, [model, *others]))
    statement = f"SELECT {columns} FROM {table} {' '.join(joins)} WHERE {condition}"
    rows = []
    for values in execute(statement, parameters):
        rows.append(row := row_from(model, values))
        start = len(_fields(model))
        for key, other in zip(keys, others, strict=True):
            key.set_cached_value(row, row_from(other, values[start:]))
            start += len(_fields(other))
    return rows


def select_each(
    conditions: Mapping[type[_Row], str], parameters: Mapping[str, Any]
) -> Iterator[_Row]:
    """Yields the rows of several models that meet their conditions, from one trip to Postgres."""
    statements = (
        f"SELECT {columns_of(model)} FROM {model._meta.db_table} WHERE {condition}"
        for model, condition in conditions.items()
    )
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute("; ".join(statements), parameters)
        for model in conditions:
            yield from (row_from(model, values) for values in cursor.fetchall())
            cursor.nextset()


def insert(rows: Sequence[Model], on_conflict: str = "") -> None:
    """Adds rows of one model, and gives them their ids. A conflict may update a row instead."""
    connection = connections[DEFAULT_DB_ALIAS]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        fields = [each for each in _fields(type(some[0])) if not each.primary_key]
        places = f"({', '.join(['%s'] * len(fields))})"
        statement = (
            f"INSERT INTO {some[0]._meta.db_table} ({', '.join(_quoted(x) for x in fields)}) "
            f"VALUES {', '.join([places] * len(some))} {on_conflict} RETURNING id"
        )
        values = [
            x.get_db_prep_save(x.pre_save(row, True), connection) for row in some for x in fields
        ]
        for row, (new_id,) in zip(some, execute(statement, values), strict=True):
            row.pk, row._state.adding, row._state.db = new_id, False, DEFAULT_DB_ALIAS


@cache
def columns_of(model: type[Model]) -> str:
    """Lists a model's columns in SQL, in the order that `row_from` takes them."""
    return ", ".join(f"{model._meta.db_table}.{_quoted(each)}" for each in _fields(model))


def row_from(model: type[_Row], values: Sequence[Any]) -> _Row:
    """Makes a row from the first of these values. The model may have no JSON field."""
    names = [each.attname for each in _fields(model)]
    return model.from_db(DEFAULT_DB_ALIAS, names, values[: len(names)])


def _fields(model: type[Model]) -> "Sequence[Field[Any, Any]]":
    return model._meta.concrete_fields


def _quoted(field: "Field[Any, Any]") -> str:
    return f'"{field.column}"'
