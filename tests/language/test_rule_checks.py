import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.planted import detection, flags_of, read_set
from cortex_review.language.claim_extraction import claims_in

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


def test_a_flag_quotes_both_sentences_and_marks_the_words():
    trace = changed(answer=("1.2 cm", "21 mm"))
    [[flag]] = flags_of([trace], "")
    assert trace["answer"][flag.start : flag.end] == "The nodule measures 21 mm."
    assert flag.message == (
        "“The nodule measures 21 mm.” differs in size from the observation: "
        "“A 12 mm solid nodule lies in the RUL.”"
    )


def test_an_error_that_is_consistent_in_its_trace_shows_against_the_others_or_the_report():
    wrong = changed(observation=("12 mm", "25 mm"), answer=("1.2", "2.5"))
    assert found(wrong) == [[]]
    assert found(SOUND, wrong, SOUND) == [[], [("observation", "other_traces")], []]
    assert (
        found(wrong, wrong, report="There is a 12 mm nodule in the right upper lobe.")
        == [[("observation", "report")]] * 2
    )


@pytest.mark.parametrize(
    ("words", "finding"),
    [
        ("A pacemaker is in place", "medical material"),
        ("Calcified plaques line the aorta", "arterial wall calcification"),
        ("The heart is enlarged", "cardiomegaly"),
        ("There is fluid in the pericardial sac", "pericardial effusion"),
        ("The LAD is calcified", "coronary calcification"),
        ("Sliding hiatus hernia", "hiatal hernia"),
        ("Enlarged subcarinal lymph nodes", "lymphadenopathy"),
        ("Emphysematous change", "emphysema"),
        ("The RML is collapsed", "atelectasis"),
        ("Two micronodules", "nodule"),
        ("Patchy GGOs", "ground glass"),
        ("Apical scarring", "fibrosis"),
        ("Bilateral effusions", "pleural effusion"),
        ("Mosaic perfusion", "mosaic attenuation"),
        ("Bronchial walls are thickened", "peribronchial thickening"),
        ("The lingula is consolidated", "consolidation"),
        ("The bronchi are dilated", "bronchiectasis"),
        ("Kerley B lines", "septal thickening"),
    ],
)
def test_the_vocabulary_covers_ct_rates_abnormalities(words, finding):
    assert {(claim.finding, claim.status) for claim in claims_in(words) if not claim.sign} == {
        (finding, "present")
    }


@pytest.mark.slow
def test_regression_on_the_traces_that_the_rules_were_tuned_on():
    # This catches a change that loses flags. It says nothing about how the rules do on unseen traces.
    flagged, total = detection(read_set("tuning"), with_report=True)
    assert flagged.pop("sound") / total.pop("sound") < 0.02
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
    "text",
    [
        "A 5 mm nodule is in the right upper lobe. " * 2000,
        "a 5 mm nodule in the right upper lobe, " * 2000,
        " ".join(f"A {size} mm nodule is in the right lung." for size in range(2000)),
    ],
    ids=["a loop", "one sentence", "a count"],
)
def test_a_text_that_never_ends_gives_a_bounded_number_of_claims_to_compare(text):
    assert 0 < len(claims_in(text)) <= 300


def test_what_follows_a_loop_is_still_read():
    claims = claims_in("It is 5 mm. That seems right. " * 2000 + "There is a left pneumothorax.")
    assert (claims[-1].finding, claims[-1].places) == ("pneumothorax", {("left", "")})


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
