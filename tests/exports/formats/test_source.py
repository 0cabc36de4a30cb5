import json

import pytest

from cortex_review.exports.creation import create_export
from cortex_review.exports.models import Export
from cortex_review.jobs.tasks import run_job
from tests.reviews.work import (
    REJECT,
    content_of,
    edit,
    exported,
    import_files,
    make_batch,
    ok,
    reopen,
    review,
    review_all,
    spread,
    submit,
)
from tests.support import record, shared


def test_only_verified_records_are_exported_with_the_approved_text(api, first):
    extra = {"zeta": {"b": [1, None], "a": "é"}, "ct_rate_id": 2**70}
    batch, client = make_batch([first], [record(id) | extra for id in "abcd"]), api(first)
    review(client)
    review(client, task=edit("Find it."), answer=edit('A "left" nodule,\n<10 mm \\1.'))
    review(client, reason=REJECT)
    edited = record("b", task="Find it.", answer='A "left" nodule,\n<10 mm \\1.')
    assert json.dumps(exported(batch)) == json.dumps([record("a") | extra, edited | extra])


def test_the_samples_accepted_whole_equal_their_input(api, first):
    samples = json.loads(shared("samples/cortex/readable.json").read_text())
    batch = make_batch([first], samples)
    review_all(api(first))
    assert exported(batch) == samples


def test_a_record_accepted_whole_keeps_its_very_bytes(api, first, tmp_path):
    text = json.dumps(record("one")).removesuffix("}") + ',  "score": 1.10, "note": "\\u00e9 é"}'
    (tmp_path / "one.json").write_bytes(f"[{text}]".encode())
    import_files(tmp_path / "one.json")
    batch = make_batch([first], [])
    review(api(first))
    assert content_of(create_export(batch, "source")) == f"[\n{text}\n]\n".encode()


def test_records_are_exported_in_import_order_not_reading_order(api, first, monkeypatch):
    monkeypatch.setattr("cortex_review.exports.streams._ROWS_A_QUERY", 4)
    batch = make_batch([first], spread(3, each=2))
    review_all(api(first))
    assert exported(batch) == spread(3, each=2)
    assert [item["id"] for item in exported(batch, "audit")["items"]] == [r["id"] for r in spread(3, each=2)]


@pytest.mark.parametrize("format", ["source", "audit"])
def test_a_lost_file_is_made_again_the_same_whatever_has_happened_since(api, admin, first, format):
    batch, reader, client = make_batch([first], spread(2)), api(first), api(admin)
    assignment = review(reader, answer=edit("Left."))
    made = ok(client.post("/api/v1/exports/", {"batch": batch.pk, "format": format}), 202)

    def download():
        run_job(ok(client.get(f"/api/v1/exports/{made['id']}/file/"), 202)["job"]["id"])
        return b"".join(client.get(f"/api/v1/exports/{made['id']}/file/").streaming_content)

    before = download()
    ok(submit(reader, reopen(reader, assignment), answer=REJECT))
    review(reader)
    ok(client.patch(f"/api/v1/batches/{batch.pk}/", {"allow_missing_scans": True}))
    Export.objects.get().path.unlink()
    assert b"Left." in before
    assert download() == before
