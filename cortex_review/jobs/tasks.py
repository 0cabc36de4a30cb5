"""The `task` decorator, and how a worker claims a job, runs it and records how it ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from celery import shared_task
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from cortex_review.accounts.models import User
from cortex_review.common.errors import Conflict, UserError, first_line
from cortex_review.common.outages import TRANSIENT_FAULTS, cause_of
from cortex_review.common.text import storable
from cortex_review.jobs.models import UNFINISHED, Job

HEARTBEAT_SECONDS = 0.7
TURN_SECONDS = 20
ATTEMPT_LIMIT = 3
STOPPABLE = ("check_traces", "score_traces", "generate_traces")
STOPPED = "It was stopped by an admin. What it had done is kept."
logger = logging.getLogger(__name__)
TASKS: dict[str, "Task"] = {}


class GiveWay(Exception):
    """Sends a long job to the back of its queue. Its task is called again when its turn comes."""


@dataclass
class Attempt:
    """One try at a job. A task gets it as its first argument, and reports its progress to it."""

    job: Job
    watcher: Callable[[float], None] | None = None
    progress: float = 0
    started: float = field(default_factory=time.monotonic)

    def report(self, share: float) -> None:
        self.progress = share
        if self.watcher:
            self.watcher(share)

    def give_way(self) -> None:
        """Stops here if an admin asked, or other jobs are waiting. The task must have saved its work."""
        if not self.row().exists():
            raise UserError(STOPPED)
        waiting = Job.objects.filter(queue=self.job.queue, status=Job.Status.QUEUED)
        if self.job.queue and time.monotonic() - self.started > TURN_SECONDS and waiting.exists():
            raise GiveWay

    def row(self) -> QuerySet[Job]:
        # Matching the attempt keeps a worker that was given up on from overwriting its successor.
        return Job.objects.filter(pk=self.job.pk, status=Job.Status.RUNNING, attempts=self.job.attempts)


@dataclass(frozen=True)
class Task:
    function: Callable[..., Any]
    queue: str
    on_failure: Callable[..., None] | None
    clean_up: Callable[..., None] | None
    followers: list[Callable[[Job], None]] = field(default_factory=list)

    def then(self, follower: Callable[[Job], None]) -> Callable[[Job], None]:
        """Registers a function to call after each success, so that later apps can follow this task."""
        self.followers.append(follower)
        return follower

    def enqueue(
        self, title: str, *, by: User | None = None, key: str = "", urgent: bool = False, **arguments: Any
    ) -> Job:
        """Queues the task for a worker, or returns the unfinished job that has the same key."""
        while True:
            if key and (job := Job.objects.filter(key=key, status__in=UNFINISHED).first()):
                if urgent and not job.urgent:
                    Job.objects.filter(pk=job.pk).update(urgent=True)
                return job
            with suppress(IntegrityError), transaction.atomic():
                job = self._create(title, by, arguments, key=key, urgent=urgent, queue=self.queue)
                transaction.on_commit(partial(publish, job))
                return job

    def run_here(self, title: str, watcher: Callable[[float], None] | None = None, **arguments: Any) -> Any:
        """Runs the task in this process, so that commands need no worker, and raises if it fails."""
        job = self._create(title, None, arguments, status=Job.Status.RUNNING, attempts=1)
        return _execute(Attempt(job, watcher))

    def _create(self, title: str, by: User | None, arguments: dict[str, Any], **fields: Any) -> Job:
        kind, title = self.function.__name__, storable(title)[:400]
        return Job.objects.create(kind=kind, title=title, created_by=by, arguments=arguments, **fields)


def task(
    queue: str, on_failure: Callable[..., None] | None = None, clean_up: Callable[..., None] | None = None
) -> Callable[[Callable[..., Any]], Task]:
    """Makes `function(attempt, *, ...)` a task. It must be safe to run again after being killed.

    `on_failure(cause, **arguments)` is called when the job fails for good, however that happens, and
    `clean_up(**arguments)` once it can no longer be run again.
    """

    def register(function: Callable[..., Any]) -> Task:
        TASKS[function.__name__] = Task(function, queue, on_failure, clean_up)
        return TASKS[function.__name__]

    return register


def publish(job: Job) -> None:
    try:
        run_job.apply_async(args=(job.pk,), queue=job.queue, retry=False)
    except Exception as fault:
        logger.warning("The broker did not take job %s, which is tried later: %s", job.pk, first_line(fault))


@shared_task(name="cortex_review.run_job")
def run_job(job_id: int) -> None:
    """Runs the named job, after any in its queue that a reader is waiting for."""
    named = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).first()
    if named is None:
        return
    waited_for = Job.objects.filter(queue=named.queue, status=Job.Status.QUEUED, urgent=True).order_by("pk")
    while urgent := waited_for.first():
        _claim_and_execute(urgent)
    _claim_and_execute(named)


def _claim_and_execute(job: Job) -> None:
    # Of several workers holding the same message, only one can change the row from queued.
    if Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED).update(
        status=Job.Status.RUNNING, attempts=F("attempts") + 1, heard_at=timezone.now()
    ):
        job.refresh_from_db()
        try:
            _execute(Attempt(job, progress=job.progress))
        except UserError:
            pass
        except TRANSIENT_FAULTS as fault:
            logger.warning("Job %s (%s) was cut off. %s", job.pk, job.kind, cause_of(fault))
            connection.close()
        except Exception:
            logger.exception("Job %s (%s) failed", job.pk, job.kind)


def _execute(attempt: Attempt) -> Any:
    job, row = attempt.job, attempt.row()
    try:
        with _heartbeat(attempt):
            result = TASKS[job.kind].function(attempt, **job.arguments)
    except GiveWay:
        if row.update(status=Job.Status.QUEUED, attempts=F("attempts") - 1, heard_at=timezone.now()):
            publish(job)
        return None
    except SystemExit:
        # The worker is being stopped. The sweeper will queue the job again.
        raise
    except BaseException as fault:
        # A job that only lost its database or its bucket is left as it is, for the sweeper to queue again.
        if not (isinstance(fault, TRANSIENT_FAULTS) and job.queue and job.attempts < ATTEMPT_LIMIT):
            fail(job, row, cause_of(fault))
        raise
    with transaction.atomic():
        done = row.update(status=Job.Status.DONE, result=result, progress=1, finished_at=timezone.now())
        # An attempt that was given up on, or stopped, does not count as a success.
        for follower in TASKS[job.kind].followers if done else ():
            follower(job)
    if done:
        _clean_up(job)
    return result


@transaction.atomic
def fail(job: Job, row: QuerySet[Job], cause: str) -> None:
    # A job left by another version may be of a kind that this one does not have.
    if row.update(status=Job.Status.FAILED, error=cause, finished_at=timezone.now()) and job.kind in TASKS:
        if on_failure := TASKS[job.kind].on_failure:
            on_failure(cause, **job.arguments)
        _clean_up(job)


def _clean_up(job: Job) -> None:
    if clean_up := TASKS[job.kind].clean_up:
        clean_up(**job.arguments)


def stop_job(job: Job) -> None:
    if job.kind not in STOPPABLE:
        raise Conflict("Only checking, scoring and generating can be stopped.")
    fail(job, Job.objects.filter(pk=job.pk, status__in=UNFINISHED), STOPPED)


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                attempt.row().update(heard_at=timezone.now(), progress=attempt.progress)
            except DatabaseError:
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
