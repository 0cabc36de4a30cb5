import hashlib
import json
import re

import jsonschema
import pytest
import yaml

from cortex_review.accounts.people import set_experience
from cortex_review.batches.models import Batch
from cortex_review.exports.creation import create_export
from cortex_review.exports.formats import NAMES
from cortex_review.exports.models import Export
from cortex_review.traces.models import Companion
from tests.exports.release import LICENCE, opened, studied
from tests.reviews.work import (
    REJECT,
    content_of,
    edit,
    exported,
    load,
    make_batch,
    ok,
    planned,
    reopen,
    review,
    review_all,
    spread,
    submit,
)
from tests.site.routes import stage


@pytest.fixture
def batch(api, admin, first, second, tmp_path):
    return studied(api, admin, [first, second], tmp_path / "release")


def test_a_bundle_has_cortexs_layout_true_checksums_and_the_sources_licence(batch, admin):
    bundle = opened(create_export(batch, "bundle"))
    files = {name: bundle.read(name) for name in bundle.namelist()}
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert json.loads(files["data/closedended.json"]) + json.loads(files["data/report.json"]) == exported(
        batch
    )
    assert (files["LICENSE"].decode(), files["prompts/scoring/report.md"]) == (LICENCE, b"Score {trace}.")
    assert yaml.safe_load(files["README.md"].split(b"---\n")[1])["license"] == "cc-by-nc-4.0"
    provenance = [json.loads(line) for line in files["review/provenance.jsonl"].splitlines()]
    assert [
        (row["id"], row["adjudicator"], row["edited_stages"], row["significant"]) for row in provenance
    ] == [
        ("sound", "", "", False),
        ("settled", admin.pseudonym, "answer", False),
        ("corrected", "", "reason", True),
    ]
    assert not re.search(rb"Dr Private|>(first|second|admin)<", b"".join(files.values()))
    assert b"<script" not in files["review/report.html"]


def test_the_study_report_gives_the_readers_the_flow_and_the_intervals_and_needs_no_other_file(batch, first):
    page = content_of(create_export(batch, "report")).decode()
    text = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    for said in (
        f"{first.pseudonym} &lt;b&gt;Thoracic&lt;/b&gt; radiologist 12 4",
        "5 in the study, on 2 scans of 2 patients",
        "1 unfinished",
        "4 settled, 1 of them by an adjudicator",
        "1 accepted whole 2 corrected 1 rejected",
        "needs a prior study (1)",
        "substantive error 6 of 8 75.0% (",
        "Task 4 100.0% 1.00 undefined undefined",
    ):
        assert said in text
    assert not re.search(r"src=|href=|url\(|<script", page)


def test_every_export_is_made_again_byte_for_byte_whatever_has_changed(api, admin, first, second, batch):
    made = {export: content_of(export) for export in (create_export(batch, format) for format in NAMES)}
    client = api(first)
    ok(submit(client, reopen(client, {"id": first.assignments.earliest("pk").pk}), task=REJECT))
    review_all(api(second))
    ok(
        api(admin).patch(
            f"/api/v1/batches/{batch.pk}/",
            {"guidelines": "New.", "allow_missing_scans": True, "state": "closed"},
        )
    )
    set_experience(first, None, years_of_experience=13)
    Companion.objects.update(text="Changed.")
    assert {export: content_of(export) for export in made} == made


def closed(schema):
    """The same schema, but failing any field that it does not describe."""
    if not isinstance(schema, dict):
        return [closed(one) for one in schema] if isinstance(schema, list) else schema
    strict = (
        {"unevaluatedProperties": False}
        if "required" in schema and "significant" not in schema["required"]
        else {}
    )
    return {key: closed(value) for key, value in schema.items()} | strict


def test_the_published_schema_describes_every_field_of_an_audit(api, admin, first, second, tmp_path):
    stage(api, admin, first, second, tmp_path)
    planned(api(admin), [first], sample=1, stratify=["task_type"], answer_key="disputed", calibration=1)
    schema = ok(api(first).get("/api/v1/exports/audit-schema/"))
    for one in Batch.objects.all():
        jsonschema.validate(audit := exported(one, "audit"), closed(schema))
    audit["items"][0]["state"] = "approved"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(audit, schema)


def test_a_combined_export_stops_on_a_conflict_until_told_which_batch_wins(api, admin, first, second):
    one, other = make_batch([first], spread(4), name="one"), make_batch([second], [], name="other")
    for changed in ({}, {"answer": edit("Left.")}, {}):
        review(api(first), **changed)
    for changed in ({}, {"answer": edit("Right.")}, {"answer": REJECT}, {}):
        review(api(second), **changed)

    def combined(status=202, **more):
        made = ok(api(admin).post("/api/v1/exports/", {"batch": one.pk, "also": [other.pk], **more}), status)
        if status != 202:
            return made["detail"]
        records = json.loads(content_of(Export.objects.get(pk=made["id"])))
        return [found["conversations"][1]["value"].split("\n")[-2] for found in records]

    assert "differ on 2 traces: 1.0, 2.0" in combined(409)
    assert combined(prefer=[one.pk]) == [
        "The answer of 0.0.",
        "Left.",
        "The answer of 2.0.",
        "The answer of 3.0.",
    ]
    assert combined(prefer=[other.pk]) == ["The answer of 0.0.", "Right.", "The answer of 3.0."]
    assert "about one batch" in combined(400, format="audit")
    load(spread(1), "elsewhere")
    assert "one dataset" in combined(
        400, also=[planned(api(admin), [first], filter={"dataset": "elsewhere"}).pk]
    )
