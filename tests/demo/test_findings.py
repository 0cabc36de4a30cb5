"""What the list of findings, the rule checks and read once make of the demo's traces."""

import json
from functools import cache

import pytest

from cortex_review.demo.traces import lidc_records, phantom_records, planted_errors
from cortex_review.formats import cortex
from cortex_review.formats.verdicts import ACCEPT, Verdict
from cortex_review.language.checks.per_scan import check_scan
from cortex_review.language.finding_list import FindingList
from cortex_review.language.trace_reading import read_trace
from cortex_review.reviews.read_once import lesson_of, recall

NODULE, EFFUSION, GROUND_GLASS = (f"synthetic_{number}_a_1.nii.gz" for number in (1, 2, 3))
LIDC = "lidc.nii.gz"
# What each scan shows, as the finding, its place and its size.
SHOWN = {
    NODULE: {("lung nodule", "right upper lobe", 14)},
    EFFUSION: {("pleural effusion", "left", 30), ("atelectasis", "left lower lobe", None)},
    GROUND_GLASS: {("ground-glass opacity", "right lower lobe", 60), ("cardiomegaly", "", None)},
    LIDC: {("lung mass", "left lower lobe", 31)},
}


@cache
def traces_of(scan):
    return {
        record["id"]: read_trace(
            cortex.read(json.dumps(record), cortex.outline(record, "").spans), record["type"]
        )
        for record in phantom_records() + lidc_records(LIDC)
        if record["image"] == scan
    }


@cache
def rows_of(scan):
    return FindingList(list(traces_of(scan).values())).described()


def present_rows(scan):
    """Each row, with the ids of the traces that state it."""
    ids = list(traces_of(scan))
    return [
        (row, {ids[mention["trace"]] for mention in row["mentions"]})
        for row in rows_of(scan)
        if row["status"] == "present"
    ]


def commonest_row(scan, finding):
    return max(
        (row for row, _ in present_rows(scan) if row["finding"] == finding), key=lambda row: row["traces"]
    )


@cache
def flags_of(scan):
    traces = traces_of(scan)
    return dict(zip(traces, check_scan(list(traces.values())), strict=True))


@pytest.mark.parametrize("scan", SHOWN)
def test_every_sound_trace_states_what_its_scan_shows_and_nothing_else(scan):
    for trace in traces_of(scan).keys() - planted_errors().keys():
        stated = [row for row, ids in present_rows(scan) if trace in ids]
        assert {(row["finding"], row["place"], row["size_mm"]) for row in stated} == SHOWN[scan], trace
        assert {row["number"] for row in stated} <= {None, "1"}


def test_the_only_other_present_rows_are_the_planted_ones():
    others = [
        (row["finding"], row["place"], ids)
        for scan, shown in SHOWN.items()
        for row, ids in present_rows(scan)
        if (row["finding"], row["place"], row["size_mm"]) not in shown
    ]
    assert sorted(others) == [
        ("atelectasis", "left upper lobe", {"synthetic_2_08"}),
        ("lung nodule", "left upper lobe", {"synthetic_1_06"}),
        ("lung nodule", "right lower lobe", {"synthetic_lidc_01"}),
        ("pericardial effusion", "", {"synthetic_2_03"}),
        ("pulmonary oedema", "", {"synthetic_3_08"}),
    ]


@pytest.mark.parametrize("scan", SHOWN)
def test_a_list_has_under_40_rows(scan):
    assert len(rows_of(scan)) < 40


@pytest.mark.parametrize(
    ("scan", "finding", "kind"),
    [
        (NODULE, "lung nodule", "side"),
        (NODULE, "lung nodule", "size"),
        (EFFUSION, "atelectasis", "lobe"),
        (EFFUSION, "pericardial effusion", "presence"),
    ],
)
def test_the_lists_show_each_kind_of_disagreement(scan, finding, kind):
    assert kind in [one["kind"] for one in commonest_row(scan, finding)["disagreements"]]


def test_the_third_report_leaves_out_the_large_heart():
    assert commonest_row(GROUND_GLASS, "cardiomegaly")["left_out_of_report"]
    assert not commonest_row(GROUND_GLASS, "ground-glass opacity")["left_out_of_report"]


@pytest.mark.parametrize("scan", SHOWN)
def test_no_sound_trace_is_flagged(scan):
    assert {trace for trace, flags in flags_of(scan).items() if flags} <= planted_errors().keys()


@pytest.mark.parametrize(
    ("scan", "trace", "check", "words"),
    [
        (NODULE, "synthetic_1_02", "other_traces", "5 mm"),
        (NODULE, "synthetic_1_06", "other_traces", "nodule in the left upper lobe"),
        (EFFUSION, "synthetic_2_03", "other_traces", "pericardial effusion"),
        (EFFUSION, "synthetic_2_06", "cites_report", "cites a report"),
        (EFFUSION, "synthetic_2_08", "other_traces", "atelectasis in the left upper lobe"),
        (GROUND_GLASS, "synthetic_3_10", "omission", "cardiomegaly"),
        (LIDC, "synthetic_lidc_01", "other_traces", "right lower lobe"),
    ],
)
def test_a_planted_error_that_a_rule_can_see_is_flagged(scan, trace, check, words):
    assert any(flag.check == check and words in flag.message for flag in flags_of(scan)[trace])


@pytest.mark.parametrize("scan", [NODULE, EFFUSION, GROUND_GLASS])
def test_read_once_has_a_sentence_to_grey_in_several_traces_of_each_phantom(scan):
    sound = [one.trace for name, one in traces_of(scan).items() if name not in planted_errors()]
    lessons = [lesson_of(one, [Verdict(stage.key, ACCEPT) for stage in one.stages]) for one in sound]
    assert sum(bool(recall(one, lessons[:at])["accepted"]) for at, one in enumerate(sound)) >= 3
