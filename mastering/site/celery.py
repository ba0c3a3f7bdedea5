"""Defines the Celery app.

Without `CELERY_BROKER_URL`, its messages go through the Postgres database.
"""

from celery import Celery
from django.conf import settings

from labeling.pairs.services.waking import RANK_TASK

JOBS_QUEUE = "samewise_jobs"
LEARNER_QUEUE = "samewise_learner"

app = Celery("samewise", broker=settings.OUTSIDE_BROKER_URL)
app.conf.update(
    task_default_queue=JOBS_QUEUE,
    task_routes={RANK_TASK: {"queue": LEARNER_QUEUE}},
    task_ignore_result=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # none is; unset, Celery warns
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # A worker at its prefetch limit pauses for two seconds, and every answer sends a message.
    worker_prefetch_multiplier=100,
    imports=["mastering.jobs.runner"],
)
if settings.OUTSIDE_BROKER_URL:
    # A request must not wait on a frozen broker. The sweeper sends again what was lost.
    app.conf.update(
        broker_transport_options={
            "socket_timeout": 2,
            "socket_connect_timeout": 2,
            "max_retries": 0,
        },
        task_publish_retry_policy={"max_retries": 1},
    )
else:
    app.conf.update(
        broker_url="pgmq://database",  # only a name for the log
        broker_transport="mastering.site.broker:Transport",
        broker_transport_options={"wait_time_seconds": 0, "polling_interval": 0.05},
    )
app.autodiscover_tasks(related_name="jobs")
