from django.db import connection
from django.test.utils import CaptureQueriesContext

from cortex_review.accounts.people import add_person
from cortex_review.exports.creation import create_export
from cortex_review.exports.tasks import queue_export
from tests.reviews.work import edit, make_batch, ok, prepared_scan, review, skip, spread, submit, take
from tests.support import record, run_queued_jobs


def queries(client, path):
    with CaptureQueriesContext(connection) as captured:
        ok(client.get(f"/api/v1/{path}"))
    return len(captured)


def test_a_list_takes_as_many_queries_for_many_rows_as_for_one(api, admin, first):
    manager, reader = api(admin), api(first)

    def counts(size):
        for number in range(size):
            name = f"{size}-{number}"
            batch = make_batch(
                [first, add_person(name, "reviewer")],
                spread(2 * size, size),
                readers=2,
                name=name,
                sample=2 * size,
                seed=1,
            )
            queue_export(create_export(batch, "source"), admin)
            ok(skip(reader, take(reader, batch=batch.pk), comment="Hm."))
            ok(submit(reader, take(reader, batch=batch.pk)))
        run_queued_jobs()
        paths = [
            "people/",
            "datasets/",
            "records/",
            "scans/",
            "batches/",
            "exports/",
            "jobs/",
            "events/",
            "records/?search=nodule",
            "scoring/summary/?dataset=cortex",
            "disputes/",
            "findings/",
            "records/?finding=emphysema",
            f"datasets/{batch.dataset_id}/findings/",
        ]
        found = {f"admin {path}": queries(manager, path) for path in paths}
        found["list"] = queries(manager, f"scans/{batch.items.earliest('pk').scan_id}/findings/")
        found["items"] = queries(manager, f"items/?batch={batch.pk}")
        for part in ("", "figures/", "estimate/", "machines/", "needed-scans/"):
            found[f"batch {part}"] = queries(manager, f"batches/{batch.pk}/{part}")
        found["behind"] = queries(manager, f"items/?batch={batch.pk}&behind=stage:task:accept")
        return found | {
            path: queries(reader, path) for path in ("queue/", "assignments/", "scans/", "tokens/")
        }

    assert counts(1) == counts(3)


def test_a_trace_takes_as_many_queries_however_many_of_its_neighbours_have_pins(api, first, tmp_path):
    scan, client = prepared_scan(tmp_path), api(first)
    make_batch([first], [record(id) for id in "abcde"])
    pin = {"scan": scan.pk, "content": scan.content, "kind": "point", "plane": "axial", "start": 0, "end": 3}
    counts = set()
    for at in range(4):
        pins = [pin | {"points": [[at, 0, 30]], "center": 40, "width": 400}]
        review(client, task={"verdict": "accept", "pins": pins}, answer=edit("Left.", pins=pins))
        counts.add(queries(client, f"assignments/{take(client)['id']}/"))
    assert len(counts) == 1
