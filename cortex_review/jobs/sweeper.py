"""Neither broker redelivers after a worker is killed, so jobs are offered again from their rows."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from itertools import count

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.utils import timezone

from cortex_review.core.errors import first_line
from cortex_review.jobs.broker import clear_delivered
from cortex_review.jobs.models import UNFINISHED, Job
from cortex_review.jobs.running import ATTEMPT_LIMIT, fail, publish
from cortex_review.store.files import clear_abandoned

SILENCE = timedelta(seconds=25)
logger = logging.getLogger(__name__)
_CHORES: list[Callable[[], None]] = [clear_abandoned]


def chore(function: Callable[[], None]) -> Callable[[], None]:
    """Has every worker call a function about once a minute."""
    _CHORES.append(function)
    return function


@chore
def _forget_logins() -> None:
    SessionStore.clear_expired()


def sweep() -> None:
    now = timezone.now()
    for job in Job.objects.filter(status__in=UNFINISHED, heard_at__lt=now - SILENCE):
        # Every worker sweeps. Matching the time last heard lets only one of them act.
        row = Job.objects.filter(pk=job.pk, status=job.status, heard_at=job.heard_at)
        if not job.queue:
            fail(job, row, "The command was stopped before it finished. Run it again.")
        elif job.status == Job.Status.RUNNING and job.attempts >= ATTEMPT_LIMIT:
            fail(job, row, f"Its worker died {ATTEMPT_LIMIT} times, perhaps for lack of memory.")
        elif row.update(status=Job.Status.QUEUED, heard_at=now):
            publish(job)


def sweep_forever() -> None:
    for turn in count():
        try:
            sweep()
            clear_delivered()
            for function in _CHORES if turn % 30 == 0 else ():
                function()
        except Exception as fault:
            logger.warning("Could not look for stalled jobs: %s", first_line(fault))
            connection.close()
        time.sleep(2)
