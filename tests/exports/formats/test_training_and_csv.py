import csv
import io
import json

from cortex_review.exports.creation import create_export
from tests.reviews.work import (
    REJECT,
    content_of,
    decide,
    dispute_on,
    edit,
    make_batch,
    ok,
    review,
    skip,
    spread,
    take,
)
from tests.support import record


def lines(batch, format):
    return [json.loads(line) for line in content_of(create_export(batch, format)).splitlines()]


def test_each_corrected_turn_is_a_pair_whose_prompt_holds_the_corrected_turns_before_it(api, first):
    two_turns = record("two")
    two_turns["conversations"] += record("later", question="And the heart?")["conversations"]
    batch = make_batch([first], [record("sound"), two_turns])
    review(api(first))
    review(api(first), answer=edit("Left."), task_2=edit("Judge the heart."))
    one, other = lines(batch, "preference")
    asked, reply = (message["value"] for message in two_turns["conversations"][:2])
    assert one == {
        "images": ["chest.nii.gz"],
        "vision_prompt": [{"role": "user", "content": "Is there a nodule?"}],
        "prompt": [{"role": "user", "content": asked}],
        "chosen": [{"role": "assistant", "content": reply.replace("The answer of two.", "Left.")}],
        "rejected": [{"role": "assistant", "content": reply}],
        "id": "two",
        "task_type": "openended",
        "scan": "chest.nii.gz",
    }
    assert other["prompt"][:2] == one["prompt"] + one["chosen"]
    assert "Judge the heart." in other["chosen"][0]["content"]


def test_step_labels_come_from_whoever_decided_and_stop_where_they_differ(api, admin, first, second):
    batch = make_batch([first, second], spread(4), readers=2)
    agreed = {"task": edit("Reworded.", "wording"), "answer": edit("Left.")}
    for reader, rejected in ((first, "reason"), (second, "answer")):
        review(api(reader), **agreed)
        review(api(reader), **{rejected: REJECT})
        for _ in range(2):
            review(api(reader), answer=edit(f"By {reader}."))
    ok(
        decide(
            api(admin),
            dispute_on(api(admin), batch.items.order_by("pk")[2]),
            observation=REJECT | {"reasons": ["wording"]},
        )
    )
    rows = lines(batch, "stepwise")
    assert [row["labels"] for row in rows] == [
        [True, True, True, False],
        [True, True],
        [True, False, True, True],
    ]
    assert (rows[1]["prompt"], rows[1]["completions"]) == (
        "Is there a nodule?",
        ["The task of 1.0.", "The observation of 1.0."],
    )


def test_the_csv_has_a_row_a_verdict_and_no_cell_that_a_spreadsheet_would_run(api, first):
    batch, client = make_batch([first], [record("=1+1"), record("b")]), api(first)
    review(client, answer=edit('- "naïve",\nsecond line'))
    ok(skip(client, take(client), comment=" @SUM(A1)"))
    content = content_of(create_export(batch, "csv"))
    assert content.startswith(b"\xef\xbb\xbfid,")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [row["stage"] for row in rows] == ["task", "observation", "reason", "answer", ""]
    assert (rows[3]["id"], rows[3]["text"], rows[3]["reasons"]) == (
        "'=1+1",
        '\'- "naïve",\nsecond line',
        "wrong_location",
    )
    assert (rows[4]["skip_reason"], rows[4]["comment"], rows[4]["reader"]) == (
        "needs_prior",
        "'@SUM(A1)",
        first.pseudonym,
    )
