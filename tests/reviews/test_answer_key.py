"""A key whose traces have been imported again since it was read."""

import pytest

from cortex_review.scans.importer import exclude_scans
from cortex_review.scans.models import Scan
from tests.reviews.work import load, make_batch, planned, review_all, spread
from tests.support import record


@pytest.fixture
def key(api, first):
    make_batch([first], spread(2), name="key")
    review_all(api(first))


def known(batch):
    return sorted(batch.items.filter(state="known").values_list("record__source_id", flat=True))


@pytest.mark.parametrize("dataset", ["cortex", "copy"])
def test_a_trace_that_reads_the_same_is_served_once_with_the_keys_verdicts(api, admin, second, key, dataset):
    load([one | {"note": "new"} for one in spread(3)], dataset)
    batch = planned(api(admin), [second], answer_key="key", calibration=2, filter={"dataset": dataset})
    assert sorted(review_all(api(second))) == ["0.0", "1.0", "2.0"]
    assert (known(batch), batch.population) == (["0.0", "1.0"], 1)


def test_a_trace_that_has_changed_is_read_afresh_and_is_no_key(api, admin, second, key):
    load([record("0.0", "valid_0_a_1.nii.gz", answer="Changed.")])
    refused = planned(api(admin), [second], answer_key="key", calibration=2, status=400)
    assert "1 settled trace" in refused and "changed" in refused
    batch = planned(api(admin), [second], answer_key="key", calibration=1)
    assert (sorted(review_all(api(second))), known(batch)) == (["0.0", "1.0"], ["1.0"])


def test_a_sample_keeps_the_newer_version_of_a_trace_that_it_drew(api, admin, second, key):
    load([one | {"note": "new"} for one in spread(2)])
    refused = planned(api(admin), [second], answer_key="key", calibration=1, sample=2, status=400)
    assert "0 settled traces outside the sample" in refused


def test_a_trace_on_an_excluded_scan_is_no_key(api, admin, second, key):
    exclude_scans(Scan.objects.filter(name__contains="_0_"), "Mirrored", admin)
    assert known(planned(api(admin), [second], answer_key="key", practice=True)) == ["1.0"]
