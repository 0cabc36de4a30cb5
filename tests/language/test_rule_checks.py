import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.planted import detection, flags_of, read_set

SOUND = {
    "type": "closedended",
    "question": (
        "Which lobe holds the nodule? (a) Right upper lobe (b) Left lower lobe (c) There is no nodule"
    ),
    "task": "Find the nodule.",
    "observation": (
        "Lungs: A 12 mm solid nodule lies in the RUL. No consolidation.\nPleura: "
        "No effusion.\nHeart: Not enlarged."
    ),
    "reason": (
        "(b) would need a left lower lobe nodule. One under 6 mm needs no follow-up. "
        "The nodule is in the right upper lobe."
    ),
    "answer": "(a) Right upper lobe. The nodule measures 1.2 cm.",
}


def changed(**changes):
    return SOUND | {stage: SOUND[stage].replace(*change) for stage, change in changes.items()}


def found(*traces, report=""):
    return [[(flag.stage, flag.check) for flag in flags] for flags in flags_of(traces, report)]


@pytest.mark.parametrize(
    ("stage", "old", "new", "check"),
    [
        ("answer", "(a)", "(d)", "option"),
        ("answer", "(a)", "(b)", "option"),
        ("answer", "(a) Right upper lobe. The nodule", "Pneumonia. It", "option"),
        ("reason", "in the right", "in the left", "side"),
        ("reason", "right upper", "right middle", "lobe"),
        ("answer", "1.2 cm", "1.2 mm", "size"),
        ("answer", "cm.", "cm. There is a small left pleural effusion.", "presence"),
        ("answer", "cm.", "cm. Cardiomegaly.", "presence"),
        ("answer", "cm.", "cm. A hiatus hernia is present.", "unobserved"),
        ("reason", "The nodule is", "According to the report, the nodule is", "cites_report"),
        ("task", "Find the nodule.", "", "empty"),
        ("reason", "right upper lobe.", "", "cut_off"),
        ("task", "Find the nodule.", "Find the lung nodule. Find the lung nodule.", "repeated"),
    ],
)
def test_each_fault_is_flagged_at_its_stage(stage, old, new, check):
    assert (stage, check) in found(changed(**{stage: (old, new)}))[0]


@pytest.mark.parametrize(
    "more",
    [
        "",
        "No pleural effusion, consolidation or cardiomegaly.",
        "Pleural effusion is not seen.",
        "There is no other nodule, and none in the left lung.",
        "Consolidation is unlikely, and an effusion would layer.",
        "This is a nodule rather than consolidation.",
        "The 11.6 mm right-sided nodule is above the 8 mm threshold.",
    ],
)
def test_what_is_denied_doubted_or_rounded_is_no_fault(more):
    assert found(changed(answer=("cm.", f"cm. {more}"))) == [[]]


def test_a_flag_says_what_differs_from_what_and_marks_the_words():
    trace = changed(answer=("1.2 cm", "21 mm"))
    [[flag]] = flags_of([trace], "")
    assert trace["answer"][flag.start : flag.end] == "The nodule measures 21 mm."
    assert flag.message == "Gives the lung nodule as 21 mm, but the observation gives 12 mm."


def test_an_error_that_is_consistent_in_its_trace_shows_against_the_others_or_the_report():
    wrong = changed(observation=("12 mm", "25 mm"), answer=("1.2", "2.5"))
    assert found(wrong) == [[]]
    assert found(SOUND, wrong, SOUND) == [[], [("observation", "other_traces")], []]
    assert (
        found(wrong, wrong, report="There is a 12 mm nodule in the right upper lobe.")
        == [[("observation", "report")]] * 2
    )


def test_a_report_that_leaves_out_what_most_other_traces_state_is_flagged():
    report = SOUND | {"type": "report", "question": "Write the report.", "reason": "Nothing more."}
    whole = report | {"answer": "Findings: A 12 mm nodule in the right upper lobe. No effusion."}
    short = report | {"answer": "Findings: No consolidation. No effusion."}
    assert found(SOUND, SOUND, whole) == [[], [], []]
    [flag] = flags_of([SOUND, SOUND, short], "")[2]
    assert (flag.check, flag.message) == (
        "omission",
        "The report leaves out lung nodule, which 2 other traces state.",
    )


def test_a_swapped_side_is_found_in_words_that_the_vocabulary_does_not_know():
    trace = changed(
        observation=("Heart:", "The left zorbule is askew and frayed.\nHeart:"),
        answer=("cm.", "cm. The SIDE zorbule is askew and frayed."),
    )
    for side, flags in (("left", []), ("right", [("answer", "side")])):
        assert found(trace | {"answer": trace["answer"].replace("SIDE", side)}) == [flags]


@pytest.mark.slow
def test_regression_on_the_traces_that_the_rules_were_tuned_on():
    # This catches a change that loses flags. It says nothing about how the rules do on unseen traces.
    flagged, total = detection(read_set("tuning")[::3], with_report=True)
    assert flagged.pop("sound") / total.pop("sound") < 0.05
    assert flagged.total() / total.total() > 0.9


WORDS = [
    "no",
    "not",
    "none",
    "left",
    "right",
    "upper",
    "lobe",
    "nodule",
    "effusion",
    "12",
    "1,5",
    "mm",
    "x",
    "cm",
    "(",
    ")",
    "(a)",
    ",",
    ".",
    ":",
    ";",
    "|",
    "#",
    "**",
    "\n",
    "the",
    "heart",
    "enlarged",
    "and",
    "than",
    "²",
    "٣",
    "İ",
    "🫁",
]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), min_size=5, max_size=5))
def test_any_text_is_checked_and_every_flag_lies_within_its_stage(texts):
    trace = SOUND | dict(zip(("task", "observation", "reason", "answer"), texts, strict=False))
    for flag in flags_of([trace, SOUND, SOUND], texts[4])[0]:
        assert 0 <= flag.start <= flag.end <= len(trace[flag.stage].strip())


@pytest.mark.parametrize(
    ("report", "disagrees"),
    [
        ("Lymph nodes were not detected in pathological dimensions in the mediastinum.", False),
        ("No effusion, and lymph nodes are not observed in pathological size and appearance.", False),
        ("Schmorl's nodules are seen in the thoracic end plates.", False),
        ("A hypodense nodule is seen in the left thyroid lobe.", False),
        ("There is a nodular lesion in the right adrenal gland.", False),
        ("Effusion was not seen, and the lymph nodes are enlarged.", True),
        ("A nodule in the right lower lobe indents the liver.", True),
    ],
)
def test_a_report_is_read_past_the_noun(report, disagrees):
    normal = dict.fromkeys(SOUND, "Normal.") | {"type": "openended", "question": "Is it normal?"}
    normal["observation"] = "There is no lymphadenopathy. No lung nodule is seen."
    assert bool(found(normal, report=report)[0]) == disagrees
