import pytest

from cortex_review.reviews.models import Review
from tests.findings.reading import CHEST, answer, findings_batch
from tests.reviews.work import make_batch, ok, send, take
from tests.support import record, submission


def shown(window, *slices, plane="axial"):
    return {"scan": CHEST, "plane": plane, "window": window, "of": 100, "slices": list(slices)}


def test_an_examination_counts_once_with_the_most_that_was_shown(api, admin, first):
    batch, reader = findings_batch([first]), api(first)
    answer(reader, coverage=[shown("lung", [1, 80])])
    later = [shown("lung", [1, 10]), shown("soft", [1, 10], [21, 30]), shown("soft", [5, 5], plane="coronal")]
    assignment = take(reader)
    ok(send(reader, assignment, submission(assignment) | {"coverage": later}))
    assert Review.objects.get().coverage == {"shares": {"lung": 0.1, "soft": 0.2, "bone": 0}, "shown": later}
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/coverage/"))["readers"] == [
        {
            "reader": "first",
            "examinations": 1,
            "lung": {"median": 0.8, "never": 0},
            "soft": {"median": 0.2, "never": 0},
            "bone": {"median": 0, "never": 1},
        }
    ]


@pytest.mark.parametrize("slices", [[[5, 4]], [[1, 101]], [[1, 9], [9, 12]]])
def test_runs_that_would_give_a_wrong_share_are_refused(api, first, slices):
    make_batch([first], [record("one")])
    assignment = take(api(first))
    body = submission(assignment) | {"coverage": [shown("lung", *slices)]}
    assert send(api(first), assignment, body).status_code == 400
