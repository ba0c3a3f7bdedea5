"""Finds which records are the same person, company or thing.

`resolve` finds duplicates, and `link` finds the rows of a table in a reference list.
"""

from samewise._errors import Error
from samewise._explanation import Explanation
from samewise._link import link
from samewise._model import Model
from samewise._resolve import resolve
from samewise._result import Result

__all__ = ["Error", "Explanation", "Model", "Result", "link", "resolve"]
