from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery import current_app
from django.db.models import F
from django.utils import timezone

from cortex_review.common.errors import UserError
from cortex_review.jobs import broker, sweeper, tasks
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import run_job

pytestmark = pytest.mark.django_db


@pytest.fixture
def work(monkeypatch):
    """A task that calls `work.step`, with a note of what ran, failed for good, or went to the broker."""
    work = SimpleNamespace(ran=[], failed=[], published=[], followed=[], step=lambda: None)
    monkeypatch.setattr(sweeper, "holds_messages", lambda queue: bool(work.published))
    monkeypatch.setattr(tasks, "TASKS", dict(tasks.TASKS))
    monkeypatch.setattr(run_job, "apply_async", lambda args, **_: work.published.extend(args))

    @tasks.task("bulk", on_failure=lambda cause, name: work.failed.append(name))
    def chore(run, *, name):
        work.ran.append(name)
        work.step()
        return {"name": name}

    chore.then(work.followed.append)
    work.queue = lambda name="a", **options: chore.enqueue("Chore", name=name, **options)
    return work


def fall_silent(**fields):
    Job.objects.update(heard_at=timezone.now() - timedelta(minutes=1), **fields)


def raising(fault):
    def step(*args, **options):
        raise fault

    return step


def test_a_job_runs_once_however_often_its_message_arrives(work):
    job = work.queue()
    run_job(job.pk)
    run_job(job.pk)
    job.refresh_from_db()
    assert (work.ran, job.status, job.result, job.progress) == (["a"], "done", {"name": "a"}, 1)
    assert work.followed == [job]


def test_a_job_is_published_only_once_it_is_committed(work, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = work.queue()
        assert work.published == []
    assert work.published == [job.pk]


def test_a_broker_that_is_down_leaves_the_job_queued(work, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr(run_job, "apply_async", raising(ConnectionError()))
    with django_capture_on_commit_callbacks(execute=True):
        work.queue()
    assert Job.objects.get().status == "queued"


def test_unfinished_jobs_never_share_a_key(work):
    job = work.queue(key="same")
    assert work.queue(key="same") == job
    run_job(job.pk)
    assert work.queue(key="same") != job


def test_a_job_that_a_reader_is_waiting_for_goes_first(work):
    earlier = work.queue("ahead")
    work.queue("wanted", key="scan")
    work.queue("wanted", key="scan", urgent=True)
    run_job(earlier.pk)
    assert work.ran == ["wanted", "ahead"]


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (UserError("Bad\0file."), "Bad\ufffdfile."),
        (OSError(28, "No space left on device"), "No space left on device."),
        (KeyError("private"), "An unexpected KeyError stopped it. The server's log has the details."),
    ],
)
def test_a_failed_job_says_why_and_cleans_up(work, fault, error):
    work.step = raising(fault)
    run_job(work.queue().pk)
    assert (*Job.objects.values_list("status", "error").get(), work.failed) == ("failed", error, ["a"])


def test_a_worker_that_was_given_up_on_does_not_finish_its_successors_job(work):
    work.step = lambda: Job.objects.update(attempts=F("attempts") + 1)
    run_job(work.queue().pk)
    assert (Job.objects.get().status, work.followed) == ("running", [])


def test_waiting_jobs_are_offered_again_only_when_the_broker_has_no_message_left(work):
    jobs = [work.queue().pk for _ in range(5)]
    for _ in range(3):
        fall_silent()
        sweeper.sweep()
    assert work.published == jobs


def test_a_job_whose_worker_died_is_offered_again_though_others_are_waiting(work):
    dead, waiting = work.queue(), work.queue()
    work.published.append(waiting.pk)
    Job.objects.filter(pk=dead.pk).update(status="running")
    fall_silent()
    sweeper.sweep()
    assert work.published == [waiting.pk, dead.pk]


def test_the_broker_says_whether_a_queue_holds_messages(db):
    broker.create_broker()
    with current_app.connection_for_write() as connection:
        for queue in broker.QUEUES:
            connection.default_channel.queue_purge(queue)
    assert not broker.holds_messages("bulk")
    tasks.publish(Job(pk=1, queue="bulk"))
    assert (broker.holds_messages("bulk"), broker.holds_messages("scans")) == (True, False)


@pytest.mark.parametrize("status", ["queued", "running"])
def test_the_sweeper_offers_a_job_again_only_once_it_has_fallen_silent(work, status):
    job = work.queue()
    Job.objects.update(status=status)
    sweeper.sweep()
    assert work.published == []
    fall_silent()
    sweeper.sweep()
    sweeper.sweep()
    assert (work.published, Job.objects.get().status) == ([job.pk], "queued")


@pytest.mark.parametrize(
    ("fields", "cause"), [({"attempts": 3}, "died 3 times"), ({"queue": ""}, "command was stopped")]
)
def test_the_sweeper_fails_a_job_that_cannot_be_tried_again(work, fields, cause):
    work.queue()
    fall_silent(status="running", **fields)
    sweeper.sweep()
    assert cause in Job.objects.get(status="failed").error
    assert (work.published, work.failed) == ([], ["a"])


def test_a_job_of_a_kind_that_no_longer_exists_fails_instead_of_staying_for_ever(work):
    job = work.queue()
    Job.objects.update(kind="retired")
    run_job(job.pk)
    assert Job.objects.get().status == "failed"
