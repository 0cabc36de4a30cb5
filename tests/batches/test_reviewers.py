import pytest

from cortex_review.accounts.models import User
from cortex_review.batches.reviewers import deactivate
from cortex_review.common.errors import UserError
from tests.reviews.work import make_batch, ok, review, review_all, spread, states, submit, take


def test_a_deactivated_readers_verdicts_stay_and_the_rest_goes_to_the_others(api, admin, first, second):
    batch, client = make_batch([first, second], spread(4)), api(first)
    review(client)
    unfinished = take(client)
    ok(api(admin).patch(f"/api/v1/people/{first.pk}/", {"is_active": False}))
    assert submit(client, unfinished).status_code == 401
    assert review_all(api(second)) == ["1.0", "3.0", "2.0"]
    assert states(batch) == ["verified"] * 4
    rows = ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["by_reader"]
    assert [(row["username"], row["submitted"], row["open"]) for row in rows] == [
        ("first", 1, 0),
        ("second", 3, 0),
    ]


def test_a_reader_taken_off_a_batch_leaves_their_work_to_whoever_is_added(api, admin, first, second):
    batch = make_batch([first], spread(2))
    review(api(first))
    unfinished = take(api(first))
    ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", {"reviewers": ["second"]}))
    assert (submit(api(first), unfinished).status_code, take(api(first))) == (404, None)
    assert review_all(api(second)) == ["1.0"]


def test_a_deactivated_reader_is_given_no_new_work(api, admin, first, second):
    batch = make_batch([first])
    deactivate(User.objects.get(pk=second.pk), admin)
    ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", {"reviewers": ["first", "second"]}), 400)
    with pytest.raises(UserError, match="second cannot be given work"):
        make_batch([second], name="planned before they left")
