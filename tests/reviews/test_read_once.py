import pytest

from cortex_review.language import corrections
from cortex_review.language.statements import statements_in
from cortex_review.reviews import read_once, selectors, views
from tests.reviews.work import REJECT, edit, exported, make_batch, ok, reopen, review, submit, take
from tests.support import record

SEEN = "Lungs: A 5 mm nodule is seen in the right upper lobe. No consolidation.\nPleura: No effusion."


def matches(one, other):
    key = statements_in(one, True)[-1].key
    return key is not None and key == statements_in(other, True)[-1].key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("There is a 5 mm nodule in the RUL.", "- **A 5 mm nodule** is seen in the right upper lobe"),
        ("Right lung: Clear.", "### Right lung\nclear."),
        ("A nodule lies on the right. The heart is enlarged.", "The heart is enlarged."),
        ("Lungs: A right nodule.\nPleura: No effusion.", "Lungs: A left nodule.\nPleura: No effusion."),
        ("Lungs: No nodule.", "**Lung parenchyma:** There is no nodule."),
    ],
)
def test_a_statement_is_known_again_under_other_markup_and_fillers(one, other):
    assert matches(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("A nodule in the RUL.", "A nodule in the LUL."),
        ("A 1.5 cm nodule.", "A 15 cm nodule."),
        ("A <5 mm nodule.", "A >5 mm nodule."),
        ("It measures -50 HU.", "It measures 50 HU."),
        ("An effusion is seen.", "An effusion is not seen."),
        ("Effusion is present.", "Effusion is absent."),
        ("Right lung: No nodule.", "Left lung: No nodule."),
        ("### Right lung\n- Upper lobe: No nodule.", "### Left lung\n- Upper lobe: No nodule."),
        ("The right lung is small. No nodule.", "The left lung is small. No nodule."),
        ("A nodule is seen. It measures 5 mm.", "A node is seen. It measures 5 mm."),
        ("Right lung:\nUpper lobe:\n- A 5 mm nodule.", "Left lung:\nUpper lobe:\n- A 5 mm nodule."),
        ("Right lung: Clear apex.\nUpper lobe: A nodule.", "Left lung: Clear apex.\nUpper lobe: A nodule."),
        ("**Right**\nPleura: No effusion.", "**Left**\nPleura: No effusion."),
        ("The right lung is small.\nApex: A nodule.", "The left lung is small.\nApex: A nodule."),
        ("Pleura: No effusion.", "Heart: No effusion."),
        ("On the right, a nodule.\nIt is solid.", "On the left, a nodule.\nIt is solid."),
    ],
)
def test_no_match_crosses_a_side_a_number_a_negation_or_a_subject(one, other):
    assert not matches(one, other)


def shown(assignment, kind):
    texts = {stage["key"]: stage["text"] for stage in assignment["record"]["stages"]}
    return [
        (texts[span["stage"]][span["start"] : span["end"]], span.get("replacement"))
        for span in assignment["read_once"][kind]
    ]


def alike(number, **more):
    return [record(f"t{n}", observation=SEEN, **more) for n in range(number)]


def test_a_correction_is_offered_on_later_traces_and_earlier_ones_come_up_for_amendment(api, first):
    batch, client = make_batch([first], alike(3)), api(first)
    earlier = review(client)
    assert (earlier["read_once"], len(shown(take(client), "accepted"))) == (
        {"accepted": [], "offers": [], "to_amend": []},
        3,
    )
    corrected = edit(SEEN.replace("right", "left").replace(" No consolidation.", ""), significant=True)
    review(client, observation=corrected)
    later = take(client)
    assert shown(later, "accepted") == [("No effusion.", None)]
    assert shown(later, "offers") == [
        ("A 5 mm nodule is seen in the right upper lobe.", "A 5 mm nodule is seen in the left upper lobe."),
        ("No consolidation.", ""),
    ]
    assert [(one["reasons"], one["significant"]) for one in later["read_once"]["offers"]] == [([], False)] * 2
    assert (later["read_once"]["to_amend"], exported(batch)[0]) == ([earlier["id"]], alike(1)[0])
    ok(submit(client, reopen(client, earlier), observation=corrected | {"assisted": "correction"}))
    assert take(client)["read_once"]["to_amend"] == []
    assert exported(batch, "audit")["items"][0]["reviews"][1]["verdicts"][1]["assisted"] == "correction"


def test_nothing_comes_from_another_reader_another_scan_or_a_rejected_stage(api, admin, first, second):
    batch = make_batch(
        [first, second], [*alike(2), record("elsewhere", "other.nii.gz", observation=SEEN)], readers=2
    )
    review(api(first), observation=edit(SEEN.replace("5", "9")))
    review(api(first))
    review(api(second), observation=REJECT)
    for reader in (first, second):
        assert take(api(reader))["read_once"] == {"accepted": [], "offers": [], "to_amend": []}
    ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", {"read_once": False}))
    assert take(api(first))["read_once"] is None


def test_an_answer_to_one_question_is_not_settled_for_another(api, first):
    make_batch(
        [first], [record(id, answer="Yes, there is a small nodule. (a) fits the nodule.") for id in "ab"]
    )
    review(api(first))
    assert shown(take(api(first)), "accepted") == []


def test_agreement_is_given_with_and_without_assisted_verdicts(api, admin, first, second):
    batch = make_batch([first, second], alike(2), readers=2)
    for reader, verdict in ((first, REJECT), (second, {"verdict": "accept"})):
        review(api(reader), observation=verdict)
        review(api(reader), observation={"verdict": "accept", "assisted": "marks"})
    figures = ok(api(admin).get(f"/api/v1/batches/{batch.pk}/figures/"))
    assert [figures[name][1]["raw"]["value"] for name in ("agreement", "agreement_unassisted")] == [0.5, 0]


SMALL = "A small effusion is seen."
NONE = "No effusion is seen."


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        (SMALL, {"observation": "@ It is on the SIDE."}),
        (SMALL, {"observation": "@ The heart is normal. No nodule. The effusion is SIDE-sided."}),
        (SMALL, {"observation": "Pleura: @\nLungs: The SIDE lower lobe is compressed."}),
        (SMALL, {"observation": "Pleura: @\nSide: SIDE"}),
        (SMALL, {"observation": "@ It lies above the SIDE hemidiaphragm."}),
        (SMALL, {"observation": "Lungs: A SIDE nodule.\nPleura: @"}),
        (SMALL, {"observation": "@", "task": "Assess the SIDE hemithorax."}),
        (SMALL, {"observation": "@", "answer": "On the SIDE."}),
        (SMALL, {"observation": "@", "question": "What is wrong on the SIDE?"}),
        (NONE, {"observation": "Pleura: @", "question": "Is there an effusion on the SIDE?"}),
        (NONE, {"observation": "Pleura: @", "task": "Assess the SIDE hemithorax."}),
        (NONE, {"observation": "Only the SIDE side was assessed.\nPleura: @"}),
        (NONE, {"observation": "Pleura: @ That holds for the SIDE side."}),
        (NONE, {"observation": "## The SIDE hemithorax\n### Pleura\n@"}),
        ("An embolus is seen.", {"observation": "@ The embolus is in the SIDE main artery."}),
        ("A right nodule and an effusion are seen.", {"observation": "@ The effusion is on the SIDE."}),
        ("The nodule is not calcified.", {"observation": "Lungs: @", "answer": "A SIDE nodule."}),
    ],
)
def test_a_side_given_elsewhere_in_the_trace_is_never_crossed(api, first, sentence, parts):
    def trace(id, side):
        return record(
            id, **{key: text.replace("@", sentence).replace("SIDE", side) for key, text in parts.items()}
        )

    make_batch([first], [trace(f"t{n}", side) for n, side in enumerate(["right"] * 2 + ["left", "right"])])
    client, fixed = api(first), sentence.replace(".", " today.")
    review(client)
    same = take(client)
    assert (sentence, None) in shown(same, "accepted")
    ok(submit(client, same, observation=edit(same["record"]["stages"][1]["text"].replace(sentence, fixed))))
    other = review(client)
    assert (shown(other, "offers"), (sentence, None) in shown(other, "accepted")) == ([], False)
    assert shown(take(client), "offers") == [(sentence, fixed)]


@pytest.mark.parametrize(
    "sentence",
    [
        "There is an effusion on the same side.",
        "No effusion on that side.",
        "A small ipsilateral effusion is seen.",
        "The contralateral lung is clear.",
        "No effusion on the opposite side.",
        "The other lung is clear.",
        "The heart is shifted toward the affected side.",
        "A nodule lies in the same lobe.",
        "Contralateral pleura: No effusion.",
        "### Other side\nPleura: No effusion.",
    ],
)
def test_a_side_that_is_relative_to_another_is_never_taken_as_known(sentence):
    assert statements_in(f"Lungs: A right nodule.\n{sentence}", True)[-1].key is None


def test_a_finding_with_no_side_is_told_apart_by_the_words_that_go_on_about_it():
    one, other = (
        statements_in(f"A mass is seen. It abuts the {organ}.", True) for organ in ("liver", "spleen")
    )
    assert one[0].key != other[0].key


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("A right nodule. A right nodule.", "A right nodule."),
        ("A right nodule.", "A right nodule and an ipsilateral effusion."),
        (
            "A right nodule.\nThe heart is normal.\nA right nodule.",
            "A left nodule.\nThe heart is normal.\nA right mass.",
        ),
    ],
)
def test_an_edit_that_may_not_hold_elsewhere_is_not_offered(api, first, original, edited):
    make_batch([first], [record("a", observation=original), record("b", observation="A right nodule.")])
    review(api(first), observation=edit(edited))
    assert shown(take(api(first)), "offers") == []


@pytest.mark.parametrize(
    "loop",
    [
        "Wait, let me check again. That seems right. " * 500,
        "Ok. " * 3000,
        "and so on, " * 3000,
        "## Lungs\n" * 3000,
    ],
    ids=["sentences", "words", "one sentence", "headings"],
)
def test_traces_that_loop_are_served_and_their_corrections_offered(api, first, loop):
    text = f"{loop}\n## Chest\n{SEEN}"
    make_batch([first], [record(id, observation=text) for id in "ab"])
    review(api(first), observation=edit(text.replace("5 mm", "9 mm")))
    assert [new for _, new in shown(take(api(first)), "offers")] == [
        "A 9 mm nodule is seen in the right upper lobe."
    ]


def test_an_edit_all_over_a_long_text_is_not_aligned_sentence_by_sentence(monkeypatch):
    monkeypatch.setattr(corrections, "SequenceMatcher", None)
    original, edited = "Ok. " * 1000, "Well. " + "Ok. " * 1000 + "Done."
    before, after = statements_in(f"So. {original}", True), statements_in(edited, True)
    assert {new for _, new in corrections.corrections_in(before, after, edited)} == {None}


def test_each_review_is_worked_through_once_however_many_traces_follow_it(api, first, monkeypatch):
    make_batch([first], alike(8))
    learnt, lesson_of = [], read_once.lesson_of
    monkeypatch.setattr(read_once, "lesson_of", lambda *given: learnt.append(given) or lesson_of(*given))
    for _ in range(8):
        review(api(first))
    assert len(learnt) == 7


@pytest.mark.parametrize(
    ("module", "name", "field", "without"),
    [
        (views, "read_once", "read_once", None),
        (views, "shown_flags", "flags", []),
        (views, "shown_scores", "scores", []),
        (selectors.OwnWork, "earlier_pins", "earlier_pins", []),
        (views, "next_volume", "next_scan", None),
    ],
)
@pytest.mark.parametrize(
    "broken", [lambda *_, **__: 1 / 0, lambda *_, **__: [object()]], ids=["raises", "garbles"]
)
def test_a_trace_is_served_without_any_assistance_that_fails(
    api, first, monkeypatch, caplog, module, name, field, without, broken
):
    make_batch([first], alike(2), show_flags=True)
    monkeypatch.setattr(module, name, broken)
    served = review(api(first))
    assert (served["record"]["id"], served[field]) == ("t0", without)
    assert f"is served without {field}, which failed" in caplog.text
    assert field == "read_once" or shown(take(api(first)), "accepted")
