"""Finds which records are the same person, company or thing. `resolve` is the way in."""

from samewise._errors import Error
from samewise._explanation import Explanation
from samewise._model import Model
from samewise._resolve import resolve
from samewise._result import Result

__all__ = ["Error", "Explanation", "Model", "Result", "resolve"]
