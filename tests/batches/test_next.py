from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan
from tests.reviews.work import make_batch, ok, review, review_all, skip, spread, take
from tests.support import record


def queue(client):
    return [(row["done"], row["ready"], row["total"]) for row in ok(client.get("/api/v1/queue/"))]


def test_a_scans_traces_come_together_and_then_nothing_is_left(api, first):
    make_batch([first], spread(2, each=2))
    assert review_all(api(first)) == ["0.0", "0.1", "1.0", "1.1"]


def test_the_scan_in_hand_is_finished_before_an_earlier_one_that_turned_up(api, first):
    make_batch([first], spread(2, each=2))
    late = Scan.objects.filter(name="valid_0_a_1.nii.gz")
    late.update(status="missing")
    client = api(first)
    assignment = take(client)
    late.update(status="found")
    assert take(client)["id"] == assignment["id"]
    assert review_all(client) == ["1.0", "1.1", "0.0", "0.1"]


def test_next_keeps_to_the_batch_that_is_asked_for(api, first, second):
    one, other = make_batch([first]), make_batch([first], name="later")
    assert take(api(first))["batch"]["id"] == one.pk
    assert take(api(first), batch=other.pk)["batch"]["id"] == other.pk
    assert take(api(second), batch=other.pk) is None


def test_a_trace_waits_until_its_scan_can_be_shown(api, admin, first):
    batch = make_batch([first], found=False)
    assert (take(api(first)), queue(api(first))) == (None, [(0, 0, 1)])
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["progress"]["waiting_for_scan"] == 1
    Scan.objects.update(status="found")
    assert queue(api(first)) == [(0, 1, 1)]
    assert take(api(first))


def test_an_excluded_scan_is_not_served_even_from_the_text_alone(api, first):
    make_batch([first], allow_missing_scans=True)
    Scan.objects.update(status="excluded")
    assert (take(api(first)), queue(api(first))) == (None, [(0, 0, 1)])


def test_a_claim_from_the_pool_takes_one_whole_examination(api, first, second):
    names = ["valid_1_a_1.nii.gz", "valid_2_a_1.nii.gz", "valid_1_a_2.nii.gz"]
    make_batch([first, second], [record(id, name) for id, name in zip("abc", names, strict=True)], pool=True)
    take(api(first))
    assert (review_all(api(second)), review_all(api(first))) == (["b"], ["a", "c"])


def test_a_pool_gives_an_item_to_as_many_different_readers_as_it_needs(api, first, second, third):
    make_batch([first, second, third], readers=2, pool=True)
    assert [review_all(api(reader)) for reader in (first, second, third)] == [["one"], ["one"], []]


def test_the_queue_counts_own_and_claimable_work_in_each_batch(api, admin, first, second):
    pool = make_batch([first, second], spread(5), readers=2, pool=True)
    make_batch([first, second], [], name="shared out")
    client = api(first)
    review(client)
    ok(skip(client, take(client)))
    Scan.objects.filter(name="valid_3_a_1.nii.gz").update(status="missing")
    ok(api(admin).post(f"/api/v1/items/{pool.items.latest('pk').pk}/exclude/", {"reason": "A head."}))
    assert queue(client) == [(2, 1, 4), (0, 3, 3)]
    assert queue(api(second)) == [(0, 3, 4), (0, 1, 2)]
    shown = take(client)["batch"]
    assert (shown["done"], shown["total"]) == (2, 4)


def test_a_large_batch_keeps_its_total_between_traces_but_counts_each_one_done(
    api, first, monkeypatch, settings
):
    settings.CACHES = {"default": {**settings.CACHES["default"], "LOCATION": "this test only"}}
    monkeypatch.setattr("cortex_review.batches.queue_counts._SLOW_TO_COUNT", 1)
    make_batch([first], spread(3), pool=True)
    shown = [review(api(first))["batch"] for _ in range(3)]
    assert [(batch["done"], batch["total"]) for batch in shown] == [(0, 3), (1, 3), (2, 3)]


def test_the_scan_in_hand_is_prepared_first_and_the_next_two_ahead_of_time(api, first):
    make_batch([first], spread(5))
    jobs = Job.objects.filter(kind="prepare_scan").order_by("pk")
    assert jobs.count() == 2
    assert take(api(first))["next_scan"]["name"] == "valid_1_a_1.nii.gz"
    assert list(jobs.values_list("title", "urgent")) == [
        (f"Prepare valid_{n}_a_1.nii.gz", n == 0) for n in range(3)
    ]
