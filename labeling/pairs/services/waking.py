"""Tells the learner to rank a project's questions again.

The message is sent a moment later, from a thread of its own. So no request waits for the broker,
and answers that come together cost one message and one refit.
"""

import logging
from threading import Timer

from celery import current_app
from django.db import transaction

from mastering.projects.models import Project

RANK_TASK = "samewise.rank_questions"

_GATHERING_SECONDS = 0.2
_due: dict[int, Timer] = {}

logger = logging.getLogger(__name__)


def wake_learner(project: Project) -> None:
    transaction.on_commit(lambda: _send_soon(project.pk), robust=True)


def _send_soon(project_id: int) -> None:
    timer = Timer(_GATHERING_SECONDS, _send, [project_id])
    timer.daemon = True  # a command must not wait at its end for a broker that it has stopped
    if _due.setdefault(project_id, timer) is timer:
        timer.start()


def _send(project_id: int) -> None:
    del _due[project_id]  # first, so that a later answer gets a message of its own
    try:
        current_app.send_task(RANK_TASK, [project_id])
    except Exception:
        logger.exception("The learner could not be woken. The next answer tries again")
