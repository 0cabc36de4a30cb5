from benchmarks import paraphrased, real_reports
from benchmarks.planted import parsed
from cortex_review.language.finding_list import FindingList
from tests.support import shared


def listed(*observations, **stages):
    plain = {
        "type": "openended",
        "question": "What is seen?",
        "task": "Look.",
        "reason": "So.",
        "answer": "As above.",
    }
    return FindingList([parsed(plain | {"observation": text} | stages) for text in observations])


def rows(*observations, **stages):
    return [
        (row["title"], row["place"], row["traces"]) for row in listed(*observations, **stages).described()
    ]


def test_one_lesion_is_one_row_whatever_it_is_called():
    [row] = listed(
        "A 31 mm mass lies in the left lower lobe.",
        "There is a spiculated lesion in the LLL, 3.1 cm across.",
        "The left lung holds a mass.",
        "A 30 mm nodule is seen in the left lower lobe.",
    ).described()
    assert (row["finding"], row["status"], row["side"], row["lobes"]) == (
        "lung mass",
        "present",
        "left",
        ["lower"],
    )
    assert (row["size_mm"], row["traces"], row["disagreements"]) == (31, 4, [])


def test_two_lesions_stay_apart_and_a_side_alone_joins_neither():
    both = "There is a 5 mm nodule in the left upper lobe and a 9 mm nodule in the left lower lobe."
    assert sorted(
        rows(*[both] * 5, "A nodule is seen in the left lung.", "The left lung has a 9 mm nodule.")
    ) == [
        ("Lung nodule", "left", 1),
        ("Lung nodule", "left lower lobe", 6),
        ("Lung nodule", "left upper lobe", 5),
    ]
    assert not any(row["disagreements"] for row in listed(both, both).described())


def test_traces_that_disagree_are_counted_against_each_other():
    found = listed(
        *["A 20 mm right pleural effusion."] * 3,
        "A 20 mm left pleural effusion.",
        "A 45 mm right pleural effusion.",
        *["No pleural effusion."] * 2,
    ).described()
    assert [(one["kind"], one["message"], one["row"]) for one in found[0]["disagreements"]] == [
        ("side", "1 other trace puts it on the left.", "pleural effusion/left/present"),
        ("presence", "2 other traces say there is none.", "pleural effusion/absent"),
        ("size", "1 trace gives 45 mm, not 20 mm.", None),
    ]


def test_denying_more_of_a_finding_or_the_other_side_is_no_disagreement():
    found = listed(
        "A right effusion. The left pleural space is dry.", "A RUL nodule.", "No other nodule."
    ).described()
    assert [row["title"] for row in found if row["status"] == "absent"] == [
        "No pleural effusion",
        "No other lung nodule",
    ]
    assert not any(row["disagreements"] for row in found)


def test_history_and_dismissed_options_are_not_findings():
    assert rows(
        "The heart is enlarged.",
        question="Clinical history: emphysema.\nWhat is it? (a) Pneumothorax (b) Cardiomegaly",
        task="A patient with emphysema and a known nodule.",
        reason="(a) A left pneumothorax is the first option. Consolidation is unlikely.",
        answer="(b) Cardiomegaly.",
    ) == [("Cardiomegaly", "", 1)]


def test_small_nodes_carry_ct_rates_label_but_are_not_called_enlarged():
    [row] = listed("A few millimetric nodes are seen in the mediastinum.").described()
    assert (row["title"], row["labels"]) == ("Visible lymph nodes", ["Lymphadenopathy"])


def test_what_is_in_no_row_is_counted():
    unread = listed("The zorbule is askew. The heart is normal.", "Air bronchograms.").not_understood()
    assert [(one.trace, one.sentence.text) for one in unread] == [
        (0, "The zorbule is askew."),
        (1, "Air bronchograms."),
    ]


def test_regression_on_the_text_that_the_reader_was_tuned_on():
    # This catches a change that loses findings. It says nothing about how the reader does on unseen text.
    scores = real_reports.label_scores(real_reports.reports(False, shared("reports/labelled.csv")))
    found = paraphrased.measure(paraphrased.read_set("tuning"))
    assert scores["micro"] > 0.94
    assert found["landed"] > 0.9 * found["sentences"]
    assert found["most rows"] <= 40
