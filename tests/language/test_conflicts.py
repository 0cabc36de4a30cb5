"""One trace against the answers to a list that was made from it and from `OTHERS`."""

import pytest

from benchmarks.planted import parsed
from cortex_review.language.conflicts.comparison import compare
from cortex_review.language.conflicts.facts import facts_of
from cortex_review.language.conflicts.proposals import proposals
from cortex_review.language.finding_list import FindingList

EFFUSION, NODULE = "pleural effusion/right/present", "lung nodule/left/upper/present"
OTHERS = "There is a small right pleural effusion. A single 8 mm left upper lobe nodule. No pneumothorax."
DRY = {EFFUSION: "not_there"}


def trace(observation, reason="So it is.", answer="Yes.", question="What is seen?", type="openended"):
    stages = {"task": "Look.", "observation": observation, "reason": reason, "answer": answer}
    return parsed({"type": type, "question": question, **stages})


def held(own, changed=None, added=()):
    rows = FindingList([own, *[trace(OTHERS)] * 3]).described()
    given = {
        key: {"answer": one} if isinstance(one, str) else {"answer": "correct", **one}
        for key, one in (changed or {}).items()
    }
    assert given.keys() <= {row["key"] for row in rows}
    answers = [{"finding": row["key"], **given.get(row["key"], {"answer": "confirm"})} for row in rows]
    return compare(own, facts_of(rows, answers, added))


def grey(observation, changed=None):
    agreed = held(trace(observation), changed).agreed["observation"]
    return [observation[start:end] for one in agreed for start, end in one.spans()]


def proposed(own, changed=None, added=()):
    return [(one.stage, one.replacement, *one.reasons) for one in proposals(own, held(own, changed, added))]


@pytest.mark.parametrize(
    "sentence",
    [
        "A little fluid has collected in the right pleural space.",
        "The left upper lobe holds a nodule of 0.8 cm.",
        "LUL nodule, 8 mm.",
        "I do not see a pneumothorax.",
    ],
)
def test_what_was_confirmed_is_grey_in_any_wording(sentence):
    assert grey(sentence) == [sentence]


@pytest.mark.parametrize(
    ("sentence", "bright"),
    [
        ("There is a loculated right pleural effusion.", "loculated"),
        ("There is a new nodule in the left upper lobe.", "new"),
        ("The left upper lobe nodule invades the chest wall.", "invades"),
        ("There is a large right pleural effusion.", "large"),
        ("There are three nodules in the left upper lobe.", "three"),
        ("There is a 30 mm nodule in the left upper lobe.", "30"),
        ("No pneumothorax or chylomediastinum.", "chylomediastinum"),
        ("There may be a right pleural effusion.", "may"),
    ],
)
def test_a_claim_that_no_row_showed_stays_bright(sentence, bright):
    assert bright not in " ".join(grey(sentence))


def test_a_sentence_is_not_grey_while_one_of_its_findings_is_unsure():
    both = "A small right pleural effusion and an 8 mm left upper lobe nodule are seen."
    assert (grey(both), grey(both, {NODULE: "unsure"})) == ([both], [])


@pytest.mark.parametrize(
    ("sentence", "changed", "correction", "reason"),
    [
        (
            "A little fluid lies in the right pleural space.",
            DRY,
            "There is no pleural effusion.",
            "false_finding",
        ),
        ("Right effusion. No pleural effusion on the left.", DRY, "", "false_finding"),
        (
            "An 8 mm left upper lobe nodule, and a right effusion.",
            DRY,
            "An 8 mm left upper lobe nodule.",
            "false_finding",
        ),
        ("Right pleural effusion.", {EFFUSION: {"side": "left"}}, "Left pleural effusion.", "wrong_location"),
        (
            "Left pleural effusion.",
            {"pleural effusion/left/present": "not_there"},
            "Right pleural effusion.",
            "wrong_location",
        ),
        ("LUL nodule.", {NODULE: {"side": "right", "lobes": ["lower"]}}, "RLL nodule.", "wrong_location"),
        (
            "An 8 mm left upper lobe nodule.",
            {NODULE: {"size_mm": 14}},
            "A 14 mm left upper lobe nodule.",
            "wrong_severity",
        ),
        ("A 0.8 cm nodule.", {NODULE: {"size_mm": 9}}, "A 0.9 cm nodule.", "wrong_severity"),
        (
            "A small right effusion.",
            {EFFUSION: {"degree": "large"}},
            "A large right effusion.",
            "wrong_severity",
        ),
        ("No pleural effusion.", {}, "Small pleural effusion on the right.", "missed_finding"),
        (
            "No pneumothorax or pleural effusion.",
            {},
            "No pneumothorax. Small pleural effusion on the right.",
            "missed_finding",
        ),
    ],
)
def test_a_conflict_gets_the_smallest_correction_and_its_reason(sentence, changed, correction, reason):
    assert proposed(trace(sentence), changed) == [("observation", correction, reason)]


def test_two_faults_in_one_sentence_get_one_correction():
    found = proposed(
        trace("An 8 mm nodule is in the left upper lobe."), {NODULE: {"side": "right", "size_mm": 20}}
    )
    assert [one[:2] for one in found] == [("observation", "A 20 mm nodule is in the right upper lobe.")]


def test_a_side_that_comes_from_a_heading_is_marked_and_left_to_the_reader():
    own = trace("**Left lung:** An 8 mm nodule in the upper lobe.")
    assert proposed(own, {NODULE: {"side": "right"}}) == [("observation", None, "wrong_location")]


def test_reasoning_and_a_choice_that_rest_on_a_denied_finding_are_marked_but_not_rewritten():
    own = trace(
        "A little fluid lies in the right pleural space.",
        "So little fluid would not cause a cough. Age matters too.",
        "(a) Yes",
        "Is there a pleural effusion? (a) Yes (b) No",
    )
    assert proposed(own, DRY)[1:] == [("reason", None, "false_finding"), ("answer", None, "false_finding")]


def test_the_words_of_a_chosen_option_are_never_rewritten():
    own = trace(
        "Right pleural effusion.",
        answer="(a) Right pleural effusion",
        question="Which? (a) Right pleural effusion (b) Left pleural effusion",
    )
    assert proposed(own, {EFFUSION: {"side": "left"}})[1] == ("answer", None, "wrong_location")


@pytest.mark.parametrize(
    "added", [{"finding": "hiatal hernia", "degree": "small"}, {"text": "A small hiatus hernia."}]
)
def test_a_report_that_omits_an_added_finding_conflicts_and_another_trace_does_not(added):
    report = trace(OTHERS, answer="Right pleural effusion. Left upper lobe nodule.", type="report")
    assert proposed(report, added=[added]) == [
        ("answer", "Left upper lobe nodule. Small hiatal hernia.", "missed_finding")
    ]
    assert held(trace(OTHERS), added=[added]).standing == "consistent"


@pytest.mark.parametrize(
    ("observation", "changed", "standing"),
    [
        (OTHERS, {}, "consistent"),
        (OTHERS, {EFFUSION: "unsure"}, "unchecked"),
        (OTHERS, {EFFUSION: {}}, "unchecked"),
        (OTHERS, {EFFUSION: "unsure", NODULE: "not_there"}, "conflicts"),
        (OTHERS, {"pneumothorax/absent": "not_there"}, "conflicts"),
        (f"{OTHERS} The frobnicator is quibbled.", {}, "unchecked"),
        ("I looked carefully.", {}, "unchecked"),
        ("No pleural effusion on the left.", {}, "consistent"),
    ],
)
def test_a_trace_is_consistent_only_if_every_claim_was_answered(observation, changed, standing):
    assert held(trace(observation), changed).standing == standing


@pytest.mark.parametrize(
    ("question", "answer", "changed", "replacement", "reason"),
    [
        ("Is there a pleural effusion?", "Yes.", DRY, "No.", "false_finding"),
        (
            "Is there a pleural effusion?",
            "Yes, there is a small right pleural effusion.",
            DRY,
            "No, there is no pleural effusion.",
            "false_finding",
        ),
        ("Is there a pleural effusion? (a) Yes (b) No", "(a) Yes", DRY, None, "false_finding"),
        ("Is there a nodule?", "No.", {}, "Yes.", "missed_finding"),
        ("Where is the nodule? (a) Left upper lobe (b) Right lower lobe", "(b)", {}, None, "wrong_location"),
        ("How large is the nodule?", "30 mm.", {}, None, "wrong_severity"),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, answer, changed, replacement, reason):
    own = trace("No pneumothorax.", answer=answer, question=question)
    assert proposed(own, changed) == [("answer", replacement, reason)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is there a pleural effusion?", "Yes."),
        ("Is there a pneumothorax?", "No."),
        ("Is there a large pleural effusion?", "No."),
        ("Is the nodule calcified?", "No."),
        ("Is there a left pleural effusion?", "No."),
        ("Where is the nodule?", "In the left upper lobe."),
        ("How large is the nodule?", "8 mm."),
    ],
)
def test_a_short_answer_that_fits_is_not_marked(question, answer):
    assert proposed(trace("No pneumothorax.", answer=answer, question=question)) == []


@pytest.mark.parametrize(
    ("sentence", "changed"),
    [
        ("A left upper lobe nodule is seen; the right lung is clear.", {NODULE: {"side": "right"}}),
        ("A nodule in the left upper lobe abuts the left oblique fissure.", {NODULE: {"side": "right"}}),
        ("A tiny 8 mm nodule lies in the left upper lobe.", {NODULE: {"size_mm": 35}}),
        ("There is a small right pleural effusion, too little to drain.", {EFFUSION: {"degree": "large"}}),
    ],
)
def test_nothing_is_proposed_that_would_leave_the_sentence_at_odds_with_itself(sentence, changed):
    assert [one[:2] for one in proposed(trace(sentence), changed)] == [("observation", None)]


def test_a_denial_of_the_side_that_the_reader_added_conflicts():
    own = trace("There is a small right pleural effusion. No left pleural effusion.")
    [conflict] = held(own, {EFFUSION: {"side": "bilateral"}}).conflicts
    assert conflict.sentence.text == "No left pleural effusion."


@pytest.mark.parametrize(
    ("sentence", "bright", "changed"),
    [
        ("The right pleural effusion is not small.", "not", {}),
        ("An 8 x 20 mm nodule in the left upper lobe.", "20", {}),
        ("There are nodules in the left upper lobe.", "nodules", {}),
        ("Another 8 mm nodule lies in the left upper lobe.", "Another", {}),
        ("An 8 mm nodule was removed from the left upper lobe.", "removed", {}),
        ("A small nodule lies in the left upper lobe.", "small", {NODULE: {"size_mm": 35}}),
    ],
)
def test_a_word_that_changes_what_was_confirmed_stays_bright(sentence, bright, changed):
    own = trace(sentence)
    rows = FindingList([trace(OTHERS)] * 3).described()
    answers = [
        {"finding": row["key"], "answer": "correct" if row["key"] in changed else "confirm"}
        | changed.get(row["key"], {})
        for row in rows
    ]
    agreed = compare(own, facts_of(rows, answers)).agreed["observation"]
    assert bright not in " ".join(sentence[start:end] for one in agreed for start, end in one.spans())
