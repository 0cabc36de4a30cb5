"""What an export leaves out, what it keeps, and the count that it reports."""

import csv
import io
import json

import jsonschema
import pytest

from cortex_review.exports.creation import create_export
from cortex_review.exports.formats.audit import SCHEMA
from cortex_review.exports.models import Export
from cortex_review.scans.importer import exclude_scans
from cortex_review.scans.models import Scan
from tests.reviews.work import (
    REJECT,
    content_of,
    decide,
    dispute_on,
    edit,
    exported,
    make_batch,
    ok,
    reopen,
    review,
    spread,
    submit,
)


def export(client, batch, format, **more):
    shown = ok(client.post("/api/v1/exports/", {"batch": batch.pk, "format": format, **more}), 202)
    return shown, content_of(Export.objects.get(pk=shown["id"]))


@pytest.mark.parametrize("format", ["source", "bundle", "preference", "stepwise"])
def test_an_excluded_scans_traces_are_left_out_with_a_word_until_it_is_included(api, admin, first, format):
    batch = make_batch([first], spread(2))
    for _ in range(2):
        review(api(first), answer=edit("Left."))
    earlier, content = export(api(admin), batch, format)
    exclude_scans(Scan.objects.filter(name__contains="_0_"), "Mirrored", admin)
    shown, _ = export(api(admin), batch, format)
    assert (shown["records"], shown["on_excluded_scans"]) == (1, 1)
    assert [one["id"] for one in exported(batch)] == ["1.0"]
    assert [one["scan_exclusion"] for one in exported(batch, "audit")["items"]] == ["Mirrored", None]
    assert content_of(Export.objects.get(pk=earlier["id"])) == content
    exclude_scans(Scan.objects.all(), "", admin)
    assert export(api(admin), batch, format)[0]["records"] == 2


def test_the_count_is_of_what_the_file_holds(api, admin, first, second):
    batch = make_batch([first, second], spread(4), readers=2)
    for reader, stage in ((first, "task"), (second, "answer")):
        review(api(reader), answer=edit("Left."))
        review(api(reader), **{stage: REJECT})
        review(api(reader), **{stage: REJECT})
    found = {}
    for format, read in {
        "source": json.loads,
        "audit": lambda text: json.loads(text)["items"],
        "preference": str.splitlines,
        "stepwise": str.splitlines,
        "csv": lambda text: list(csv.DictReader(io.StringIO(text))),
    }.items():
        shown, content = export(api(admin), batch, format)
        assert shown["records"] == len(read(content.decode()))
        found[format] = shown["records"], shown["unit"]
    assert found == {
        "source": (1, "verified trace"),
        "audit": (4, "trace"),
        "preference": (1, "line"),
        "stepwise": (1, "line"),
        "csv": (24, "row"),
    }


@pytest.mark.parametrize("way", ["reopen", "exclude", "amend"])
def test_a_ruling_that_was_undone_stays_in_the_audit(api, admin, first, second, way):
    batch, manager = make_batch([first, second], readers=2), api(admin)
    read, item = review(api(first)), batch.items.get()
    review(api(second), answer=REJECT)
    ok(decide(manager, dispute_on(manager, item), answer=edit("Both.")))
    earlier = create_export(batch, "audit")
    content = content_of(earlier)
    assert json.loads(content)["items"][0]["undone_adjudications"] == []
    if way == "amend":
        ok(submit(api(first), reopen(api(first), read), answer=edit("Left.")))
    else:
        shown = ok(manager.post(f"/api/v1/items/{item.pk}/{way}/", {"reason": "Twice"}))
        assert shown["can_settle"] == (way == "reopen")
    audit = exported(batch, "audit")
    jsonschema.validate(audit, json.loads(SCHEMA.read_text()))
    [undone] = audit["items"][0]["undone_adjudications"]
    assert (undone["state"], undone["decided_by"]) == ("verified", admin.pseudonym)
    assert undone["adjudication"]["verdicts"][3]["text"] == "Both."
    assert (undone["undone_by"], undone["cause"]) == {
        "reopen": (admin.pseudonym, "reopened"),
        "exclude": (admin.pseudonym, "excluded"),
        "amend": (None, "amended"),
    }[way]
    assert content_of(earlier) == content


def test_three_batches_are_combined_in_an_order_of_precedence(api, admin, first):
    batches = []
    for name, read in (("a", 1), ("b", 2), ("c", 2)):
        batches.append(make_batch([first], spread(2), name=name))
        for _ in range(read):
            review(api(first), answer=edit(f"From {name}."))
        batches[-1].reviewers.clear()
    a, b, c = batches
    _, content = export(api(admin), a, "source", also=[b.pk, c.pk], prefer=[a.pk, c.pk])
    texts = [one["conversations"][1]["value"] for one in json.loads(content)]
    assert "From a." in texts[0] and "From c." in texts[1]


def test_an_earlier_editions_count_is_corrected_when_it_is_made_again(api, first, second):
    batch = make_batch([first, second], readers=2)
    review(api(first), task=REJECT)
    review(api(second), answer=REJECT)
    made = create_export(batch, "stepwise")
    Export.objects.update(edition=2, records=1, unit="trace")
    assert content_of(made) == b""
    assert Export.objects.values_list("records", "unit").get() == (0, "line")
