"""Renaming and deleting datasets and batches."""

import pytest
from django.core.management import call_command

from cortex_review.accounts.models import Event
from cortex_review.batches.models import Batch
from cortex_review.common.errors import Conflict
from cortex_review.exports.creation import create_export
from cortex_review.exports.tasks import queue_export
from cortex_review.jobs.models import Job
from cortex_review.runs.importer import import_run
from cortex_review.runs.models import Run
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset, Record
from tests.reviews.work import (
    content_of,
    import_files,
    load,
    make_batch,
    ok,
    prepared_scan,
    refusal,
    review,
    save,
    submit,
    take,
)
from tests.runs.releases import CASES, CUBE, batch_of, load_release
from tests.support import record, run_queued_jobs, shared


def route(name="cortex"):
    return f"/api/v1/datasets/{Dataset.objects.get(name=name).pk}/"


def test_a_rename_reaches_filters_and_waiting_jobs_but_not_earlier_exports(api, admin, first):
    batch, client = make_batch([first]), api(admin)
    review(api(first))
    exports = [create_export(batch, format) for format in ("audit", "bundle", "report")]
    before = [content_of(export) for export in exports]
    ok(client.patch(route(), {"name": " chest "}))
    call_command("change_batch", "pilot", "--name", "main")
    batch.refresh_from_db()
    assert (batch.name, batch.dataset.name, batch.criteria) == ("main", "chest", {"dataset": "chest"})
    assert [content_of(export) for export in exports] == before
    assert b'"name":"main","dataset":"chest"' in content_of(create_export(batch, "audit"))
    run_queued_jobs()
    assert Job.objects.get(kind="check_traces").status == "done"
    logged = Event.objects.filter(action__endswith="renamed").order_by("pk").values_list("subject", "detail")
    assert list(logged) == [("chest", {"was": "cortex"}), ("main", {"was": "pilot"})]


def test_a_name_that_is_taken_or_unfit_changes_nothing(api, admin, first):
    batch, client = make_batch([first]), api(admin)
    make_batch([first], name="other")
    load([record("one")], "other")
    for path in (route(), f"/api/v1/batches/{batch.pk}/"):
        assert client.patch(path, {"name": "other", "state": "closed"}).status_code == 409
        assert client.patch(path, {"name": "a\nb"}).status_code == 400
    assert Batch.objects.filter(name="pilot", state="open", dataset__name="cortex").exists()


def test_pictures_stay_with_a_renamed_dataset_and_are_not_shared_with_its_namesake(db):
    added = load_release(CUBE)["added"]
    call_command("change_dataset", "d", "--name", "e")
    sets = Scan.objects.count()
    assert import_files(shared(CUBE), dataset="e")["unchanged"] == added
    assert Scan.objects.count() == sets
    load_release(CUBE)
    assert not Scan.objects.filter(records__dataset__name="d").filter(records__dataset__name="e").exists()


def test_a_runs_turns_follow_their_dataset_through_a_rename_and_a_deletion(db, first):
    load_release(CASES)
    path = str(next(shared("samples/ddx-trace/runs").rglob("benchmark_full.json")))
    import_run.run_here("Import", path=path, dataset="d", name="model")
    batch_of([first], dataset="d · model")
    call_command("change_dataset", "d", "--name", "e")
    import_run.run_here("Import", path=path, dataset="e", name="model")
    assert sorted(Dataset.objects.values_list("name", flat=True)) == ["e", "e · model"]
    call_command("delete_dataset", "e")
    assert Run.objects.exists()
    call_command("delete_dataset", "e", "--yes")
    assert [model for model in (Dataset, Run, Batch, Record, Scan) if model.objects.exists()] == []


def test_a_deleted_dataset_takes_only_what_was_its_own(
    api, admin, first, tmp_path, django_capture_on_commit_callbacks
):
    prepared_scan(tmp_path)
    load([record("a", "shared.nii.gz")], "other")
    load([record("a", "own.nii.gz", answer="Earlier.")])
    records = [record("a", "own.nii.gz"), record("b", "shared.nii.gz"), record("c")]
    queue_export(export := create_export(make_batch([first], records, found=False), "audit"), admin)
    run_queued_jobs()
    load(records)
    assert export.path.is_file()
    removes = ["The dataset cortex", "The batch pilot", "The unfinished job Check cortex"]
    assert ok(api(admin).get(f"{route()}deletion/"))["removes"] == [*removes, "3 imported traces", "1 export"]
    with django_capture_on_commit_callbacks(execute=True):
        ok(api(admin).delete(route()), 204)
    assert list(Record.objects.values_list("dataset__name", flat=True)) == ["other"]
    assert sorted(Scan.objects.values_list("name", flat=True)) == ["chest.nii.gz", "shared.nii.gz"]
    assert not export.path.is_file()
    assert Job.objects.latest("pk").error == "The dataset cortex was deleted."
    assert Event.objects.get(action="dataset_deleted").actor == admin


def test_what_has_a_review_is_never_deleted(api, admin, first):
    batch = make_batch([first])
    review(api(first))
    for path in (route(), f"/api/v1/batches/{batch.pk}/"):
        assert "has 1 review" in ok(api(admin).get(f"{path}deletion/"))["refusal"]
        assert refusal(api(admin).delete(f"{path}?discard_drafts=true")) == (409, "reviewed")


def test_drafts_go_only_when_asked_and_their_ids_are_not_used_again(api, admin, first):
    path = f"/api/v1/batches/{make_batch([first]).pk}/"
    ok(save(reader := api(first), held := take(reader), "Half a thought"))
    assert "first has unsent work on 1 trace" in ok(api(admin).get(f"{path}deletion/"))["warning"]
    assert refusal(api(admin).delete(path)) == (409, "drafts")
    with pytest.raises(Conflict, match="--discard-drafts"):
        call_command("delete_batch", "pilot", "--yes")
    ok(api(admin).delete(f"{path}?discard_drafts=true"), 204)
    make_batch([first], [])
    assert "deleted its batch" in ok(submit(reader, held), 404)["detail"]
    assert take(reader)["id"] > held["id"]


def test_a_dataset_is_left_alone_while_a_job_runs_on_it(api, admin):
    load([record("one")])
    Job.objects.filter(kind="check_traces").update(status="running")
    assert refusal(api(admin).delete(route())) == (409, "busy")
    assert refusal(api(admin).patch(route(), {"name": "new"})) == (409, "busy")
