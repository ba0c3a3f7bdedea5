"""Costly set-up runs once. Later tests that start from the same state get a copy of its outcome."""

import shutil
import sys
from copy import deepcopy
from functools import wraps
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection

from mastering.projects.models import ApiToken, Member
from tests.database import Snapshot, last_ids

_outcomes = {}
# A test's people hold these secrets, which are drawn anew for each test.
_SIGN_INS = {Session._meta.db_table, ApiToken._meta.db_table, "auth_user"}
_this_test = SimpleNamespace(monkeypatch=None, set_ups=())


def start_test(monkeypatch):
    """Ids start again in each test, so whatever a process has cached by id is forgotten."""
    _this_test.monkeypatch, _this_test.set_ups = monkeypatch, ()
    for name, module in list(sys.modules.items()):
        if name.startswith(("mastering.", "labeling.")):
            for each in vars(module).values():
                if type(each).__name__ == "_lru_cache_wrapper" and each.cache_info().maxsize:
                    each.cache_clear()


def remembered(set_up):
    """Decorates a fixture that changes only the database and the home, and returns plain data."""

    @wraps(set_up)
    def run_or_copy(**fixtures):
        data = [each for each in fixtures.values() if isinstance(each, list | dict)]
        patches = [(x, getattr(owner, x)) for owner, x, _ in _this_test.monkeypatch._setattr]
        cast = tuple(Member.objects.order_by("pk").values_list("user__username", "role"))
        _this_test.set_ups += (set_up, repr(data), repr(patches), last_ids(), cast)
        start, home = _this_test.set_ups, settings.HOME
        if start in _outcomes:
            rows, files, result = _outcomes[start]
            rows.restore()
            shutil.rmtree(home, ignore_errors=True)
            shutil.copytree(files, home)
        else:
            result = set_up(**fixtures)
            rows = Snapshot(sorted({*connection.introspection.django_table_names()} - _SIGN_INS))
            files = shutil.copytree(home, Path(mkdtemp(dir=home.parent.parent)) / "home")
            _outcomes[start] = rows, files, result
        return deepcopy(result)

    return run_or_copy
