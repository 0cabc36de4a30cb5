import json

import numpy as np
import pytest

from cortex_review.stats.agreement import UNRATED, numbered, score_agreement
from cortex_review.stats.agreement import agreement as agreement_of
from cortex_review.stats.survey import survey
from tests.support import shared

NAMES = {
    "kappa": "cohen",
    "percent_agreement": "raw",
    "ac1_pa": "raw",
    "ac1": "ac1",
    "alpha_nominal": "alpha",
}
NAMES |= {"fleiss_kappa": "fleiss", "fleiss_generalised_for_missing": "fleiss"}


def agreement(items, scale, patients):
    readers = dict.fromkeys(reader for item in items for reader in item)
    ratings = [[scale.index(item[one]) if one in item else UNRATED for one in readers] for item in items]
    return agreement_of(np.array(ratings), len(scale), patients)


def items_of(example):
    data = example["data"]
    if "contingency" in example["layout"]:
        return [{"a": a, "b": b} for a, row in enumerate(data) for b, n in enumerate(row) for _ in range(n)]
    if "count of raters" in example["layout"]:
        data = [[value for value, n in enumerate(row) for _ in range(n)] for row in data]
    return [{reader: value for reader, value in enumerate(row) if value is not None} for row in data]


def test_every_nominal_worked_example_is_reproduced():
    checked = 0
    for example in json.loads(shared("samples/agreement.json").read_text())["examples"]:
        for check in (check for check in example["checks"] if check["name"] in NAMES):
            items = items_of(example)
            scale = sorted({value for item in items for value in item.values()})
            found = agreement(items, scale, range(len(items)))[NAMES[check["name"]]]
            assert found.value == pytest.approx(check["computed"], abs=1e-8), (example["id"], check["name"])
            checked += 1
    assert checked == 14


def test_ac1_depends_on_the_declared_scale():
    examples = json.loads(shared("samples/agreement.json").read_text())["examples"]
    example = next(one for one in examples if one["id"] == "krippendorff_12x4_missing")
    expected = next(one for one in example["checks"] if one["name"] == "ac1_if_scale_declared_1_to_6")
    found = agreement(items_of(example), range(1, 7), range(12))["ac1"]
    assert found.value == pytest.approx(expected["computed"], abs=1e-8)


def test_quadratic_kappa_is_that_of_the_worked_example():
    examples = json.loads(shared("samples/agreement.json").read_text())["examples"]
    example = next(one for one in examples if one["id"] == "gwet_abstractors_3x3")
    expected = next(one for one in example["checks"] if one["name"] == "kappa_quadratic")
    pairs = [tuple(item.values()) for item in items_of(example)]
    assert score_agreement(pairs, range(len(pairs)))["kappa"].value == pytest.approx(
        expected["computed"], abs=1e-8
    )


def test_with_no_variation_kappa_and_alpha_are_undefined_and_not_zero():
    found = agreement([{"a": "accept", "b": "accept"}] * 9, ["accept", "edit", "reject"], range(9))
    assert {name: one.value for name, one in found.items()} == {
        "raw": 1,
        "ac1": 1,
        "fleiss": None,
        "cohen": None,
        "alpha": None,
    }
    assert share([], []) == (None, None, None)


def share(hits, patients):
    return survey(np.asarray(hits, float), np.ones(len(hits)), numbered(patients)).estimate


def test_traces_of_one_patient_do_not_narrow_the_interval():
    hits = (np.arange(100) < 30).tolist()
    alone = share(hits, range(100))
    assert (alone.low, alone.high) == pytest.approx((0.3 - 0.09, 0.3 + 0.09), abs=0.02)
    repeated = share(hits * 25, list(range(100)) * 25)
    assert alone.low - 0.002 < repeated.low <= alone.low and alone.high <= repeated.high < alone.high + 0.002
    assert share([False] * 2500, list(range(100)) * 25) == pytest.approx((0, 0, 0.037), abs=0.001)
    assert share(hits, ["one patient"] * 100) == (pytest.approx(0.3), None, None)
