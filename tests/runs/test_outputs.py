import json

import pytest
from django.core.management import call_command

from cortex_review.common.errors import UserError
from cortex_review.formats.outputs import key_of, stages_in
from cortex_review.formats.question import parse_question
from cortex_review.operations.deletion import Deletion
from cortex_review.runs.metrics.choices import chosen_option
from cortex_review.runs.models import Output, Run
from cortex_review.traces.models import Dataset, Record
from tests.findings.reading import answer, findings_batch
from tests.reviews.work import load, ok
from tests.runs.outputs import (
    EFFUSION,
    NODULE,
    REPORT,
    SCANS,
    WHERE,
    add_run,
    add_verdicts,
    careful,
    careless,
    dataset,
    reported,
    row,
    staged,
    values,
)
from tests.scoring.conftest import model  # noqa: F401
from tests.support import record, run_queued_jobs

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("text", "stages"),
    [
        ("A nodule. ###</s>\n", {"answer": "A nodule."}),
        ("###</s>", {}),
        ("<observation>Seen.<answer>Yes<|im_end|>", {"observation": "Seen.", "answer": "Yes"}),
        ("Look.</task><reason>So.</reason> Yes.", {"task": "Look.", "reason": "So.", "answer": "Yes."}),
        ("c\n###Human: Which lobe? (a) x", {"answer": "c"}),
        ("b<｜end▁of▁sentence｜>", {"answer": "b"}),
        ("<think>Hm.</think>Yes.", {"reason": "Hm.", "answer": "Yes."}),
        ("<ANSWER>Yes.</answer><answer>No.</answer>", {"answer": "Yes."}),
    ],
)
def test_an_output_with_broken_tags_keeps_the_stages_that_it_has(text, stages):
    assert stages_in(text) == (stages, False)


@pytest.mark.parametrize(
    ("said", "letter"),
    [
        ("(b) Right lower lobe", "B"),
        ("b", "B"),
        ("**B.** It is low.", "B"),
        ("The correct option is (c).", "C"),
        ("It lies in the right lower lobe.", "B"),
        ("A nodule is in the lingula.", "C"),
        ("(a) is too high, (b) is wrong and (c) fits. Answer: (c)", "C"),
        ("(a) or (b)", ""),
        ("(d) None", ""),
        ("Hard to say.", ""),
        ("A 5 mm nodule is in the right lower lobe.", "B"),
        ("A CT scan shows it in the lingula.", "C"),
        ("Answer: A 6 mm nodule in the lingula", "C"),
        ("Option b", "B"),
        ("Not (a).", ""),
        ("There is no nodule in the lingula.", ""),
        ("It is not in the left upper lobe but in the lingula.", "C"),
    ],
)
def test_the_chosen_option_is_read_as_people_write_it(said, letter):
    assert chosen_option(said, parse_question(WHERE)) == letter


def test_a_count_by_hand_matches_every_figure(tmp_path, capsys):
    dataset()
    assert add_run(tmp_path, careless(), "careless") == {"added": 4, "missing": 1, "set_aside": []}
    add_run(tmp_path, careful(), "careful")
    runs = reported(capsys)
    assert values(runs["careless"]) == pytest.approx(
        {
            **{"output.well_formed": 2 / 5, "output.empty": 1 / 5, "output.consistent": 1 / 5},
            **{
                "task.present": 2 / 5,
                "observation.present": 3 / 5,
                "reason.present": 2 / 5,
                "answer.present": 4 / 5,
            },
            # It has three of the six findings, and an enlarged heart. One of the three is on the wrong side.
            **{"observation.precision": 3 / 4, "observation.recall": 3 / 6, "observation.f1": 6 / 10},
            **{"observation.wrong_side": 1 / 3, "observation.wrong_lobe": 0},
            **{"answer.accuracy": 1 / 4, "answer.unreadable": 1 / 4, "answer.wrong_basis": 1},
            **{"answer.precision": 1 / 2, "answer.recall": 1 / 2, "answer.f1": 1 / 2},
            **{"answer.wrong_side": 0, "answer.wrong_lobe": 0},
            # X is 18 and A is 2, so r is 4, U is 8 and s is 4 - 4 - 1.
            **{"labels.precision": 1 / 2, "labels.recall": 1 / 2, "labels.f1": 1 / 2, "labels.crg": 8 / 17},
        }
    )
    assert values(runs["careless"], "report")["observation.recall"] == 1 / 2
    assert {"finding": "cardiomegaly", "found": 0, "false": 1, "missed": 0} in runs["careless"]["by_finding"]
    assert [values(runs["careful"])[key] for key in ("answer.accuracy", "observation.f1", "labels.crg")] == [
        1,
        1,
        1,
    ]
    difference = runs["careful"]["differences"]["answer.accuracy"]
    assert (difference["value"], difference["within_noise"]) == (3 / 4, True)
    call_command("report_runs", "--dataset", "cortex")
    assert "not by CT-RATE's classifier" in capsys.readouterr().out


def test_a_question_is_the_same_in_either_unicode_form():
    assert key_of("Is it nai\u0308ve?") == key_of("is it  na\u00efve?") != key_of("Is it naive?")


def test_each_shape_is_joined_by_id_or_by_scan_and_question(tmp_path):
    dataset()
    chat = {
        "image": SCANS[1],
        "conversations_out": [{"id": "x", "question": f"<image>\n{WHERE}<multiple_choice>", "answer": None}],
    }
    own = record("q2", SCANS[2], question="Reworded?")
    result = add_run(
        tmp_path, [own, chat, row("valid_9_a_1.nii.gz", "a"), row(SCANS[1], "b"), {"a": 1}], "mixed"
    )
    assert dict(Output.objects.values_list("record__source_id", "text")) == {
        "q2": own["conversations"][1]["value"],
        "q1": "",
    }
    assert [one["cause"] for one in result["set_aside"]] == [
        "the dataset has no question about the scan 'valid_9_a_1'",
        "an earlier output answers the same question",
        "it has no 'prediction', 'conversations_out' or 'conversations'",
    ]


def test_a_file_that_is_cut_short_leaves_the_earlier_run_as_it_was(tmp_path):
    dataset()
    add_run(tmp_path, careful(), "one")
    (path := tmp_path / "cut.json").write_text(json.dumps(careless())[:-30])
    with pytest.raises(UserError, match=r"cut\.json"):
        call_command("import_run", str(path), "--dataset", "cortex", "--name", "one")
    assert (Run.objects.get().name, Output.objects.count()) == ("one", 5)
    add_run(tmp_path, careless(), "one")
    assert (Run.objects.get().name, Output.objects.count()) == ("one", 4)
    Deletion.of(Dataset.objects.get()).carry_out(None)
    assert not Output.objects.exists()


def test_plain_predictions_make_their_dataset_and_a_jury_judges_them(tmp_path, capsys):
    rows = [row(scan, "Yes.###</s>", "Is there a nodule?", answer="Yes.") for scan in SCANS]
    rows += [row(SCANS[0], "", "Is there fluid?", answer="No.")]
    with pytest.raises(UserError, match="cannot make one"):
        add_run(tmp_path, careful(), "first", "made")
    add_run(tmp_path, rows, "first", "made")
    moved = [one | {"image_path": f"C:\\ct\\{one['image_path'][14:-4]}\\image.nii.gz"} for one in rows[::-1]]
    assert add_run(tmp_path, moved, "second", "made")["added"] == 5
    assert [stage.key for stage in Record.objects.earliest("pk").trace().stages] == ["answer"]

    def verdicts(rights, **fields):
        return [
            {
                "case_id": scan,
                "question": "Is there a nodule?",
                "answer": "Yes.",
                "prediction": "Yes.",
                "is_correct": right,
            }
            | fields
            for scan, right in zip(SCANS, rights, strict=False)
        ]

    add_verdicts(tmp_path, verdicts([True, True, False, False])[::-1], "first", "a", "made")
    add_verdicts(tmp_path, verdicts([True, False, False, True], case_id=None), "first", "b", "made")
    stray = verdicts([True], case_id=None, question="What else?")
    result = add_verdicts(tmp_path, [*verdicts([True, True, True, "true"]), *stray], "first", "c", "made")
    assert (result["imported"], [one["cause"] for one in result["set_aside"]]) == (
        4,
        ["no output of the run matches it"],
    )
    first = reported(capsys, "made")["first"]
    judges = first["answers"]["judges"]
    # The empty output is the fifth answer, and is wrong.
    assert {name: one["accuracy"] for name, one in judges.items()} == pytest.approx(
        {"a": 0.4, "b": 0.4, "c": 0.8, "jury": 0.6}
    )
    assert all(one["low"] < one["accuracy"] < one["high"] for one in judges.values())
    assert first["agreement"][0] == {"raters": ["a", "b"], "answers": 4, "agreed": 2}


def test_a_radiologists_findings_score_every_later_model(api, first, tmp_path, capsys):
    both = f"{NODULE} {EFFUSION}"
    findings_batch([first], records=[record("r", SCANS[0], "report", REPORT, observation=both, answer=both)])
    add_run(tmp_path, [row(SCANS[0], staged(f"{both} There is emphysema.", EFFUSION), REPORT)], "one")
    assert "observation.reader_precision" not in values(reported(capsys)["one"])
    answer(api(first), {"pleural effusion/right/present": "not_there"})
    found = {key: value for key, value in values(reported(capsys)["one"]).items() if ".reader_" in key}
    # Nobody was asked about emphysema.
    assert found == {
        "observation.reader_precision": 0.5,
        "observation.reader_recall": 1,
        "answer.reader_precision": 0,
        "answer.reader_recall": 0,
    }


def test_outputs_follow_their_questions_into_a_corrected_dataset(tmp_path, capsys):
    dataset()
    add_run(tmp_path, careful(), "one")
    assert values(reported(capsys)["one"])["answer.accuracy"] == 1
    load([record("q0", SCANS[0], "closedended", WHERE, answer="(c) Lingula")])
    assert [values(reported(capsys)["one"])[key] for key in ("answer.accuracy", "output.empty")] == [3 / 4, 0]


def test_a_figure_opens_its_outputs_with_those_at_fault_first(api, admin, tmp_path):
    dataset()
    add_run(tmp_path, careless(), "one")
    client, run = api(admin), Run.objects.get()
    assert ok(client.get("/api/v1/runs/summary/?dataset=cortex"))["runs"][0]["scoring"]
    run_queued_jobs()
    assert not ok(client.get("/api/v1/runs/summary/?dataset=cortex"))["runs"][0]["scoring"]
    rows = ok(client.get(f"/api/v1/runs/{run.pk}/outputs/?measure=answer.accuracy"))["results"]
    assert [(one["source_id"], one["at_fault"]) for one in rows] == [
        ("q1", True),
        ("q2", True),
        ("q3", True),
        ("q0", False),
    ]
    shown = ok(client.get(f"/api/v1/runs/{run.pk}/outputs/{rows[3]['id']}/"))
    assert (shown["text"][-7:], shown["stages"]["answer"], shown["scan"]["name"]) == (
        "###</s>",
        "(a)",
        SCANS[0],
    )
    assert ok(client.get(f"/api/v1/runs/{run.pk}/outputs/?finding=cardiomegaly"))["count"] == 1


def test_a_model_scores_a_run_against_the_reference(model, tmp_path, capsys):  # noqa: F811
    dataset()
    add_run(tmp_path, careless(), "one")
    command = ("score_traces", "--dataset", "cortex", "--run", "one", "--json")
    call_command(*command)
    preview = json.loads(capsys.readouterr().out)
    assert (preview["prompts"], NODULE in preview["example"]) == (4, True)
    call_command(*command, "--yes")
    assert json.loads(capsys.readouterr().out)["scored"] == 4
    found = values(reported(capsys)["one"])
    # The judge gives full marks, but a stage that is missing is not right.
    assert [found[f"{stage}.judge:judge with stagewise@1"] for stage in ("task", "answer")] == pytest.approx(
        [0.4, 0.8]
    )


def test_an_output_is_not_marked_against_options_that_it_never_saw(tmp_path, capsys):
    dataset()
    add_run(tmp_path, careful(), "careful")
    swapped = "Where is the nodule? (a) Lingula (b) Left upper lobe (c) Right lower lobe"
    closed = {"type": "closedended", "observation": NODULE}
    load(
        [
            record("q0", SCANS[0], question=swapped, answer="(a) Lingula", **closed),
            record("q1", SCANS[1], question=WHERE, answer="(a) Left upper lobe, as seen", **closed),
        ]
    )
    found = values(reported(capsys)["careful"])
    assert (found["answer.accuracy"], found["output.empty"], found["output.outdated"]) == (
        3 / 4,
        1 / 5,
        1 / 5,
    )


def test_a_right_choice_in_a_sentence_states_no_false_finding(tmp_path, capsys):
    dataset()
    add_run(tmp_path, [row(SCANS[0], "A 5 mm nodule is in the left upper lobe.")], "wordy")
    found = values(reported(capsys)["wordy"], "closedended")
    assert (found["answer.accuracy"], found.get("answer.precision")) == (1 / 4, None)


def test_scans_that_differ_only_in_their_folders_are_not_merged(tmp_path):
    rows = [row("", "(a)", answer="(a)", image_path=f"/data/case{at}/image.npy") for at in (0, 1)]
    with pytest.raises(UserError, match=r"line 2: /data/case1/image\.npy and .* have one name"):
        add_run(tmp_path, rows, "model", "new")
    add_run(tmp_path, [one | {"case_id": f"case{at}"} for at, one in enumerate(rows)], "model", "new")
    assert sorted(Record.objects.values_list("scan__name", flat=True)) == ["case0.nii.gz", "case1.nii.gz"]
