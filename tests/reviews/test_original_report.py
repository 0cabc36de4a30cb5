import pytest

from cortex_review.accounts.models import Event
from cortex_review.reviews.models import Review
from cortex_review.scans.tasks import add_scans
from tests.reviews.work import make_batch, ok, refusal, review, take
from tests.support import record, write_nifti

REPORT = [{"title": "Findings", "text": "A left nodule."}]


@pytest.fixture(autouse=True)
def reported_scan(db, tmp_path):
    (tmp_path / "reports.csv").write_text("VolumeName,Findings_EN\nchest.nii.gz,A left nodule.\n")
    path = write_nifti(tmp_path / "chest.nii.gz")
    add_scans.run_here("Add", path=str(path), reports=str(tmp_path / "reports.csv"))


def ask(client):
    return client.post(f"/api/v1/assignments/{take(client)['id']}/report/")


def seen():
    return list(Review.objects.order_by("pk").values_list("report_seen", flat=True))


def test_the_report_is_hidden_unless_the_batch_says_otherwise(api, first):
    make_batch([first])
    assert refusal(ask(api(first))) == (409, "no_report")
    assignment = review(api(first))
    assert (assignment["has_report"], assignment["report"], seen()) == (False, None, [False])


def test_a_shown_report_comes_with_the_trace_and_the_review_notes_it(api, first):
    make_batch([first], report="show")
    assert (review(api(first))["report"], seen()) == (REPORT, [True])


def test_a_report_on_request_is_recorded_and_stays_open_for_that_reader_only(api, first, second):
    make_batch([first, second], [record("one"), record("two")], readers=2, report="on_request")
    before = review(api(first))
    assert (before["has_report"], before["report"]) == (True, None)
    assert ok(ask(api(first))) == ok(ask(api(first))) == review(api(first))["report"] == REPORT
    assert review(api(second))["report"] is None
    assert seen() == [False, True, False]
    assert Event.objects.get(action="report_seen").actor == first
