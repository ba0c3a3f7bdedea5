"""Does what falls due: it starts jobs again, starts scheduled refreshes and sends webhooks.

What is due is in the database. None of it goes through a worker, where long jobs would hold it up.
"""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.db import close_old_connections

from mastering.projects.outages import is_database_gone

_ROUND_SECONDS = 2

logger = logging.getLogger(__name__)


def keep_time(each_round: Callable[[], object]) -> None:
    """Runs for ever. Each duty has a thread, so that one that waits delays no other."""
    from mastering.jobs.sweeper import sweep  # models need Django to be set up
    from mastering.jobs.webhooks import deliver_due
    from mastering.upkeep.services.feeds import start_due_feeds

    for duty in (sweep, start_due_feeds, deliver_due):
        threading.Thread(target=_repeat, args=[partial(attempt, duty)], daemon=True).start()
    _repeat(each_round)


def attempt(duty: Callable[[], object]) -> None:
    try:
        close_old_connections()
        duty()
    except Exception as error:
        if is_database_gone(error):
            logger.warning("The database does not answer. Trying again.")
        else:
            logger.exception("%s failed, and is tried again", duty.__name__)


def _repeat(work: Callable[[], object]) -> None:
    while True:
        work()
        time.sleep(_ROUND_SECONDS)
