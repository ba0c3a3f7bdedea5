"""Reads a route's handler: its signature says all that it takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from http import HTTPStatus
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints


@dataclass(frozen=True)
class Signature:
    body: type | None
    query: type | None
    output: Any
    """This is the type of its answer, or None if it never has one."""
    status: HTTPStatus
    """This is the status of that answer."""
    may_be_empty: bool
    """Tells whether it may return None, which is answered with 204."""


@cache
def signature_of(handler: Callable[..., Any]) -> Signature:
    hints = get_type_hints(handler, include_extras=True)
    returned, status = hints["return"], HTTPStatus.OK
    if get_origin(returned) is Annotated and isinstance(returned.__metadata__[-1], HTTPStatus):
        returned, status = returned.__origin__, returned.__metadata__[-1]
    kinds = get_args(returned) if get_origin(returned) in (Union, UnionType) else (returned,)
    outputs = [each for each in kinds if each is not NoneType]
    output = reduce(or_, outputs) if outputs else None
    return Signature(hints.get("body"), hints.get("query"), output, status, NoneType in kinds)
