import re

import pytest
from django.core.management import call_command

from tests.reviews.work import (
    REJECT,
    edit,
    load,
    make_batch,
    ok,
    planned,
    reopen,
    review,
    review_all,
    skip,
    spread,
    submit,
    take,
)
from tests.support import record


def figures_of(client, batch):
    return ok(client.get(f"/api/v1/batches/{batch.pk}/figures/"))


def behind(client, batch, tag):
    return [
        item["source_id"]
        for item in ok(client.get("/api/v1/items/", {"batch": batch.pk, "behind": tag}))["results"]
    ]


def test_figures_tell_a_change_from_an_error_and_each_leads_to_its_traces(api, admin, first):
    batch, client = make_batch([first], spread(5)), api(first)
    review(client)
    review(client, answer=edit("Reworded.", "wording"))
    review(client, observation=edit("Left."))
    review(client, answer=REJECT | {"significant": True})
    ok(skip(client, take(client)))
    figures = figures_of(api(admin), batch)
    assert {one["name"]: (one["count"], one["of"]) for one in figures["shares"]} == {
        "changed": (3, 4),
        "substantive": (2, 4),
        "significant": (1, 4),
        "unmoved": (0, 0),
        "shaky_answer": (1, 2),
    }
    errors = [row.pop("substantive")["value"] for row in figures["by_stage"] + figures["by_task_type"]]
    assert errors == [0, 0.25, 0, 0.25, 0.125]
    assert figures["by_stage"][3] == {
        "name": "answer",
        "accept": 2,
        "edit": 1,
        "reject": 1,
        "faulty": 1,
        "of": 4,
    }
    assert figures["by_task_type"] == [
        {"name": "openended", "accept": 13, "edit": 2, "reject": 1, "faulty": 2, "of": 16}
    ]
    assert (figures["reasons"]["wording"], figures["agreement"]) == (1, [])
    tags = ("substantive", "shaky_answer", "stage:answer:edit", "reason:false_finding")
    assert [behind(api(admin), batch, tag) for tag in tags] == [["2.0", "3.0"], ["2.0"], ["1.0"], ["3.0"]]


def test_agreement_is_of_first_reads_whatever_is_amended_later(api, admin, first, second):
    batch = make_batch([first, second], spread(5), readers=2)
    for reader, rejected in ((first, {0, 1}), (second, {0})):
        read = [review(api(reader), **({"answer": REJECT} if n in rejected else {})) for n in range(4)]
    ok(submit(api(second), reopen(api(second), read[1]), answer=REJECT))
    review(api(first))
    task, *_, answer = figures_of(api(admin), batch)["agreement"]
    assert (task["raw"]["value"], task["kappa"]["value"]) == (1, None)
    assert (answer["items"], answer["kappa_kind"]) == (4, "cohen")
    assert (answer["raw"]["value"], answer["kappa"]["value"]) == pytest.approx((0.75, 0.5))
    assert behind(api(admin), batch, "differ:answer") == ["1.0"]


def test_a_review_made_without_the_scan_is_in_no_figure(api, admin, first):
    batch = make_batch([first], found=False, allow_missing_scans=True)
    review(api(first), answer=REJECT)
    assert figures_of(api(admin), batch)["reviews"] == 0


def test_a_batchs_stamp_changes_with_an_amendment_and_not_without_one(api, admin, first):
    batch, client, manager = make_batch([first]), api(first), api(admin)
    read = review(client, answer=edit("Left."))

    def stamp():
        return ok(manager.get(f"/api/v1/batches/{batch.pk}/"))["stamp"]

    before = stamp()
    assert stamp() == before
    ok(submit(client, reopen(client, read), answer=edit("Left.", "wording")))
    assert stamp() != before


@pytest.mark.parametrize("options", [{"practice": True}, {"calibration": 3}], ids=str)
def test_a_pooled_batch_with_known_verdicts_counts_all_that_will_be_served(
    api, admin, first, second, third, options
):
    make_batch([third], spread(3), name="key")
    review_all(api(third))
    load([record("new", "new.nii.gz")])
    batch = planned(api(admin), [first, second], pool=True, answer_key="key", **options)
    review(api(first))
    pace = ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["pace"]
    assert (pace["done"], pace["left"]) == (1, len(review_all(api(first)) + review_all(api(second))))
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["pace"]["left"] == 0


@pytest.mark.parametrize("varied", [False, True])
def test_the_terminal_says_why_kappa_cannot_be_calculated(api, first, second, capsys, varied):
    batch = make_batch([first, second], spread(2), readers=2)
    for client in (api(first), api(second)):
        review(client)
        review(client, **({"answer": REJECT} if varied else {}))
    call_command("report_batch", batch.name)
    printed = capsys.readouterr().out
    (stages,) = re.findall(r"Kappa and alpha cannot be calculated for (.*)\.\nEvery reader gave", printed)
    assert ("Observation" in stages, "Answer" in stages, "undefined" in printed) == (True, not varied, False)
