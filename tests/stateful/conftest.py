"""Random work on a real project. `make test-long` sets the environment for a long run."""

import os
import shutil
import warnings

import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.errors import HypothesisWarning
from hypothesis.stateful import run_state_machine_as_test

from tests.app.conftest import home  # noqa: F401

pytest.register_assert_rewrite("tests.stateful.work")

_LENGTH = int(os.environ.get("STATEFUL_LENGTH", 1))
_SEED = int(os.environ.get("STATEFUL_SEED", 0))


@pytest.fixture
def run_machine(home):  # noqa: F811
    """Takes a state machine and the size of a short run. Each example starts with nothing."""

    def run(machine, examples, steps):
        def from_nothing():
            call_command("flush", interactive=False, inhibit_post_migrate=True)
            shutil.rmtree(home, ignore_errors=True)
            return machine()

        chosen = settings(
            max_examples=examples * _LENGTH,
            stateful_step_count=steps,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
            # Shrinking replays the work hundreds of times, and the steps are printed anyway.
            phases=[Phase.generate],
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", HypothesisWarning)
            run_state_machine_as_test(seed(_SEED)(from_nothing), settings=chosen)

    return run
