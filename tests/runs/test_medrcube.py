import json

import pytest

from cortex_review.common.errors import UserError
from cortex_review.formats import medrcube
from cortex_review.runs.metrics.choices import choice_in
from tests.reviews.work import (
    REJECT,
    decide,
    dispute_on,
    edit,
    exported,
    import_files,
    ok,
    review,
    submit,
    take,
)
from tests.runs.releases import CUBE, batch_of, load_release, load_run, measured, sample
from tests.support import write_records

RUN = "samples/medrcube/run"
ITEM = {"id": "1", "question": "Which?", "gt_answer": "MRI", "correct_index": 2}
ITEM |= {"option_A": "CT", "option_B": "MRI", "option_C": "Unenhanced CT", "option_D": "Hepatitis B"}


def test_the_authors_figures_are_reproduced_and_their_misreadings_listed(api, admin):
    imported = load_release(CUBE)
    assert (imported["added"], imported["pictures"]) == (40, 9)
    assert ["restricted" in one["cause"] for one in imported["problems"]] == [True, True]
    assert load_run(f"{RUN}/results.json") == {"added": 34, "set_aside": []}
    [run] = measured(api(admin))
    found, summary, credibility = (
        run["medrcube"],
        *(sample(f"{RUN}/{name}.json") for name in ("metrics_summary", "credibility")),
    )

    def theirs(row):
        return {"n": row["n"], "correct": row["correct"], "acc": row["accuracy"]}

    assert theirs(found["overall"]) == summary["global"]
    assert {
        f"by_{axis}": {f"{axis}={row['name']}": theirs(row) for row in rows}
        for axis, rows in found["axes"].items()
    } == summary["slice_results"]
    assert {
        "task={task}|modality={modality}|parts={parts}".format(**row): theirs(row) for row in found["voxels"]
    } == summary["voxel_results"]["by_task_modality_parts"]
    assert found["groups"] == {group: credibility[f"Group_{group}"] for group in "ABCD"}
    assert (found["luck_rate"], found["shortcut_probability"]) == (
        credibility["Luck_Rate"],
        credibility["Shortcut_Prob"],
    )
    misread = ok(api(admin).get(f"/api/v1/runs/{run['id']}/results/?misread=true"))["results"]
    assert [one["reply"] for one in misread] == ["It shows a mass, so B", "T2-weighted"]
    assert measured(api(admin), "reread")[0]["medrcube"]["overall"]["correct"] == 23


def test_only_verified_items_count_for_readers_and_with_their_corrected_answers(api, admin, first):
    load_release(CUBE)
    load_run(f"{RUN}/results.json")
    batch = batch_of([first], *(f"InventedOpen_000{n}" for n in range(4)))
    review(api(first), reference=edit("(A) CT"))
    review(api(first))
    review(api(first), question=REJECT)
    assert measured(api(admin), "readers")[0]["medrcube"]["overall"] == {
        "n": 2,
        "correct": 1,
        "accuracy": 0.5,
    }
    source = sample(f"{CUBE}/InventedOpen/test.json")
    assert exported(batch) == [source[0] | {"gt_answer": "CT", "correct_index": 0}, source[1]]


def test_a_verified_item_stays_so_when_a_field_that_nobody_was_shown_changes(api, admin, first, tmp_path):
    load_release(CUBE)
    batch_of([first], "InventedOpen_0000", "InventedOpen_0001")
    review(api(first))
    review(api(first))
    one, other, *_ = sample(f"{CUBE}/InventedOpen/test.json")
    changed = [one | {"original_task": "new"}, other | {"question": "Another?"}]
    assert import_files(write_records(tmp_path / "test.json", changed), dataset="d")["superseded"] == 2
    load_run(f"{RUN}/results.json")
    assert measured(api(admin), "readers")[0]["medrcube"]["overall"]["n"] == 1


def test_disputes_agreement_and_the_estimate_use_its_own_stages(api, admin, first, second):
    load_release(CUBE)
    batch = batch_of([first, second], "InventedOpen_0000", readers=2)
    assert (
        "one of the options" in ok(submit(api(first), take(api(first)), reference=edit("PET")), 400)["detail"]
    )
    review(api(first), reference=edit("B"))
    review(api(second))
    ok(decide(api(admin), dispute_on(api(admin), batch.items.get()), reference=edit("MRI")))
    figures, estimate = (
        ok(api(admin).get(f"/api/v1/batches/{batch.pk}/{name}/")) for name in ("figures", "estimate")
    )
    assert [(row["stage"], row["raw"]["value"]) for row in figures["agreement"]] == [
        ("question", 1),
        ("reference", 0),
    ]
    assert [(row["name"], row["value"]) for row in estimate["estimate"]["by_stage"]] == [
        ("question", 1),
        ("reference", 0),
    ]
    assert exported(batch)[0]["gt_answer"] == "MRI"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"reference": "(A) CT"}, {"gt_answer": "CT", "correct_index": 1}),
        (
            {"question": "Which?\n(A) CT\n(B) MR\n(C) Unenhanced CT\n(D) Hepatitis B"},
            {"option_B": "MR", "gt_answer": "MR"},
        ),
        (
            {"question": "Which one?\n(A) MRI\n(B) CT"},
            {
                "question": "Which one?",
                "option_A": "MRI",
                "option_B": "CT",
                "option_C": "",
                "option_D": "",
                "correct_index": 1,
            },
        ),
    ],
)
def test_an_edit_leaves_a_valid_item_whose_index_counts_as_it_did(changes, expected):
    assert json.loads(medrcube.rewrite(json.dumps(ITEM), [], changes)) == ITEM | expected


@pytest.mark.parametrize(
    "changes",
    [
        {"reference": "(A) MRI"},
        {"question": "Which?"},
        {"question": "Which?\n(A) CT\n(B) Unenhanced CT\n(C) Hepatitis B"},
        {"question": "Which?\n(A) CT\n(B) Unenhanced CT\n(C) MR imaging\n(D) Hepatitis B"},
        {"question": "Which?\n(A) CT\n(C) MRI"},
        {"question": "Which?\n(A) MRI\n(B) mri"},
        {"question": "(A) CT\n(B) MRI"},
        {"question": "Which?\n(A) CT\n(B) MRI\nStray words"},
    ],
)
def test_an_edit_that_would_break_the_item_is_refused(changes):
    with pytest.raises(UserError):
        medrcube.rewrite(json.dumps(ITEM), [], changes)


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("b", "B"),
        ("**C**. It is unenhanced", "C"),
        ("A mass is seen, so B", "B"),
        ("Not A. The answer is (D)", "D"),
        ("The answer is a CT", "A"),
        ("This is an unenhanced CT", "C"),
        ("Likely hepatitis B", "D"),
        ("<think>A?</think>B", "B"),
        ("The answer is A because it is dense", "A"),
        ("A is correct", "A"),
        ("The correct answer is **B**. Option D would be echogenic.", "B"),
        ("This is not CT", None),
        ("B or C", None),
        ("", None),
    ],
)
def test_a_reply_is_read_for_the_option_that_it_means(reply, choice):
    assert choice_in(reply, medrcube.options_of(ITEM)) == choice
