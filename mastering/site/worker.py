"""One of the Celery workers that `serve` starts: `python -m mastering.site.worker QUEUE FD`.

It writes a byte to the file descriptor once it is taking tasks.
"""

import os
import sys
import warnings

import django
from celery.exceptions import SecurityWarning
from celery.signals import worker_ready

_JOBS_AT_ONCE = 2
_NICENESS = 10  # so that people at the desk never wait behind a job


def main(queue: str, ready_fd: int) -> None:
    # Celery warns of root because a message may be a pickle, and ours take only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    os.nice(_NICENESS)
    django.setup()
    from mastering.site.celery import JOBS_QUEUE, app

    worker_ready.connect(lambda **_: os.write(ready_fd, b"."), weak=False)
    # The learner keeps its cache in one process.
    pool = f"--concurrency={_JOBS_AT_ONCE}" if queue == JOBS_QUEUE else "--pool=solo"
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", pool, *alone])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
