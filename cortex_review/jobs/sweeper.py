"""Queues jobs again when their worker has died, which neither broker does, and runs regular chores."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from itertools import count

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from cortex_review.common.errors import first_line
from cortex_review.common.storage import clear_abandoned
from cortex_review.jobs.broker import clear_delivered, holds_messages
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import ATTEMPT_LIMIT, fail, publish

SILENCE = timedelta(seconds=25)
logger = logging.getLogger(__name__)
_CHORES: list[Callable[[], None]] = [clear_abandoned, SessionStore.clear_expired]


def chore(function: Callable[[], None]) -> Callable[[], None]:
    """Has every worker call a function about once a minute."""
    _CHORES.append(function)
    return function


def sweep() -> None:
    silent = Job.objects.filter(heard_at__lt=timezone.now() - SILENCE)
    waiting = silent.filter(status=Job.Status.QUEUED)
    for queue in set(waiting.values_list("queue", flat=True).distinct()):
        if _has_lost_messages(queue):
            _queue_again(waiting.filter(queue=queue))
    _queue_again(silent.filter(status=Job.Status.RUNNING))


def _has_lost_messages(queue: str) -> bool:
    """While the broker holds any message, a queued job is most likely just waiting its turn."""
    # Each broker raises errors of its own. If it is down, no job could be queued again anyway.
    with suppress(Exception):
        return not holds_messages(queue)
    return False


def _queue_again(jobs: QuerySet[Job]) -> None:
    for job in jobs.order_by("pk"):
        # Every worker sweeps. Matching `heard_at` lets only one of them act.
        row = Job.objects.filter(pk=job.pk, status=job.status, heard_at=job.heard_at)
        if not job.queue:
            fail(job, row, "The command was stopped before it finished. Run it again.")
        elif job.status == Job.Status.RUNNING and job.attempts >= ATTEMPT_LIMIT:
            fail(job, row, f"Its worker died {ATTEMPT_LIMIT} times, perhaps for lack of memory.")
        elif row.update(status=Job.Status.QUEUED, heard_at=timezone.now()):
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
