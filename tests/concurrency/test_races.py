"""SQLite lets one writer in at a time, so these also run on PostgreSQL, which hides no race."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection

from cortex_review.accounts.credentials import invite
from cortex_review.accounts.models import User
from cortex_review.accounts.people import add_person
from cortex_review.batches.models import Assignment
from cortex_review.reviews.models import FindingsOutcome, FindingsReview, Resolution, Review
from cortex_review.traces.models import Record
from tests.accounts.browser import SESSION, Browser
from tests.findings.reading import (
    DRY,
    WET,
    answer,
    findings_batch,
    findings_body,
    send_list,
    take_list,
    with_proposals,
)
from tests.reviews.work import (
    load,
    make_batch,
    ok,
    planned,
    reopen,
    review_all,
    send,
    skip,
    spread,
    states,
    submit,
    take,
)
from tests.servers import until
from tests.support import submission

pytestmark = pytest.mark.django_db(transaction=True)
ROUNDS = 8


@pytest.fixture(autouse=True)
def nothing_else_to_wait_for(monkeypatch, settings):
    # Otherwise each new client lists every static file first, and the threads drift apart.
    settings.WHITENOISE_AUTOREFRESH = True
    monkeypatch.setattr("cortex_review.jobs.tasks.publish", lambda job: None)


def together(*calls):
    start = threading.Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            start.wait(30)
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def test_readers_claiming_at_once_give_each_item_exactly_its_readers(api):
    readers = [add_person(f"reader{n}", "reviewer") for n in range(5)]
    batch = make_batch(readers, spread(ROUNDS, each=2), readers=2, pool=True)
    read = together(*(partial(review_all, api(reader)) for reader in readers))
    assert set(Counter(id for ids in read for id in ids).values()) == {2}
    assert all(set(Counter(id.partition(".")[0] for id in ids).values()) <= {2} for ids in read)
    assert states(batch) == ["verified"] * 2 * ROUNDS


@pytest.mark.parametrize(
    "plan", [{"readers": 3, "pool": True}, {"double_share": 0.5, "pool": True}, {"readers": 16}]
)
@pytest.mark.slow
def test_sixteen_readers_over_assign_no_item_and_miss_no_completion(api, admin, plan):
    readers = [add_person(f"reader{n}", "reviewer") for n in range(16)]
    load(spread(24 if plan.get("pool") else 4, each=2))
    batch = planned(api(admin), readers, **plan)
    read = together(*(partial(review_all, api(reader)) for reader in readers))
    needed = dict(batch.items.values_list("record__source_id", "readers"))
    assert Counter(id for ids in read for id in set(ids)) == needed
    assert Review.objects.count() == batch.assignments.count() == sum(needed.values())
    assert (states(batch), Resolution.objects.count()) == (["verified"] * len(needed), len(needed))


@pytest.mark.slow
def test_work_reassigned_while_its_new_reader_claims_is_still_read_once_by_each(
    api, admin, first, second, third
):
    load(spread(2, each=2))
    for number in range(ROUNDS):
        batch = planned(api(admin), [first, second, third], f"study{number}", readers=2, pool=True)
        take(api(first), batch=batch.pk)
        move = partial(
            api(admin).post, f"/api/v1/batches/{batch.pk}/reassign/", {"reader": "first", "to": "second"}
        )
        ok(together(move, partial(take, api(second), batch=batch.pk))[0])
        together(*(partial(review_all, api(reader)) for reader in (second, third)))
        assert states(batch) == ["verified"] * 4


def test_two_tabs_of_one_reader_claim_one_trace_between_them(api, first):
    make_batch([first], spread(ROUNDS), pool=True)
    tabs = api(first), api(first)
    for done in range(ROUNDS):
        one, other = together(*(partial(take, tab) for tab in tabs))
        assert (one["id"], first.assignments.count()) == (other["id"], done + 1)
        ok(submit(tabs[0], one))


def test_two_last_submits_at_once_decide_the_item_once(api, first, second):
    batch, clients = make_batch([first, second], spread(ROUNDS), readers=2), (api(first), api(second))
    for _ in range(ROUNDS):
        together(*(partial(submit, client, take(client)) for client in clients))
    assert (states(batch), Resolution.objects.count()) == (["verified"] * ROUNDS, ROUNDS)


def test_a_request_sent_three_times_at_once_is_stored_once(api, first):
    make_batch([first], spread(ROUNDS))
    for _ in range(ROUNDS):
        assignment = take(api(first))
        body = submission(assignment)
        one, *others = map(ok, together(*(partial(send, api(first), assignment, body) for _ in range(3))))
        assert others == [one, one]
    assert Review.objects.count() == ROUNDS


def test_one_request_id_sent_for_two_traces_at_once_is_refused_for_one(api, first):
    make_batch([first], spread(2 * ROUNDS))
    client = api(first)
    for _ in range(ROUNDS):
        pair = list(first.assignments.filter(state="open").values("id")[:2])
        body = submission(reopen(client, pair[0]))
        answers = together(*(partial(send, api(first), one, body) for one in pair))
        assert sorted(answer.status_code for answer in answers) == [200, 409]


def test_of_two_tabs_submitting_at_once_one_is_told_it_is_stale(api, first):
    make_batch([first], spread(ROUNDS))
    for _ in range(ROUNDS):
        assignment = take(api(first))
        answers = together(*(partial(submit, api(first), assignment) for _ in range(2)))
        assert sorted(answer.status_code for answer in answers) == [200, 409]


def test_a_skipped_trace_is_either_taken_back_or_claimed_and_the_claimer_still_gets_work(api, first, second):
    batch = make_batch([first, second], spread(2 * ROUNDS), pool=True)
    one, other = api(first), api(second)
    for _ in range(ROUNDS):
        skipped = take(one)
        ok(skip(one, skipped))
        taken_back, claimed = together(partial(submit, one, reopen(one, skipped)), partial(take, other))
        assert taken_back.status_code == (409 if claimed["record"] == skipped["record"] else 200)
        ok(submit(other, claimed))
    assert batch.assignments.filter(state="submitted").count() == states(batch).count("verified")


def leave(client, person):
    return ok(client.patch(f"/api/v1/people/{person.pk}/", {"is_active": False}))


def test_a_submit_during_deactivation_is_either_kept_or_refused_and_released(api, admin):
    for number in range(ROUNDS):
        reader = add_person(f"reader{number}", "reviewer")
        batch, client = make_batch([reader], name=reader.username), api(reader)
        answer, _ = together(partial(submit, client, take(client)), partial(leave, api(admin), reader))
        slot = batch.assignments.get()
        kept = (200, reader, 1, ["verified"])
        refused = [(status, None, 0, ["pending"]) for status in (401, 404, 409)]
        assert (answer.status_code, slot.reader, slot.reviews.count(), states(batch)) in [kept, *refused]


def test_a_claim_during_deactivation_strands_no_work(api, admin):
    for number in range(2 * ROUNDS):
        reader = add_person(f"reader{number}", "reviewer")
        make_batch([reader], name=reader.username, pool=True)
        together(partial(api(reader).post, "/api/v1/assignments/next/"), partial(leave, api(admin), reader))
    assert not Assignment.objects.exclude(reader=None).exists()


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no row locks.")
def test_a_deactivation_that_comes_while_a_link_is_being_accepted_waits_and_ends_the_login(api, admin, first):
    browser, link, taken = Browser(), invite(first), threading.Event()

    def someone_waits():
        return connection.connection.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0]

    def pause_with_the_link_taken(execute, sql, *more):
        result = execute(sql, *more)
        if sql.startswith('DELETE FROM "accounts_invitation"') and not taken.is_set():
            taken.set()
            until(someone_waits)
        return result

    def accept():
        with connection.execute_wrapper(pause_with_the_link_taken):
            return browser.accept(link)

    ok(together(accept, lambda: taken.wait(30) and leave(api(admin), first))[0])
    ok(api(admin).patch(f"/api/v1/people/{first.pk}/", {"is_active": True}))
    ok(browser.get(SESSION), 401)


def test_two_admins_deactivating_each_other_leave_one(api):
    for number in range(ROUNDS):
        User.objects.update(role="reviewer")
        one, other = (add_person(f"{name}{number}", "admin") for name in "ab")
        pairs = (one, other), (other, one)
        together(*(partial(api(a).patch, f"/api/v1/people/{b.pk}/", {"is_active": False}) for a, b in pairs))
        assert User.objects.filter(role="admin", is_active=True).count() == 1


def test_two_imports_of_one_file_at_once_add_it_once():
    results = together(*[partial(load, spread(20, each=10))] * 2)
    assert sorted((result["added"], result["unchanged"]) for result in results) == [(0, 200), (200, 0)]
    assert Record.objects.count() == 200


def test_two_datasets_that_name_the_same_scans_import_at_once():
    together(partial(load, spread(500), "one"), partial(load, spread(500)[::-1], "other"))
    assert Record.objects.current().count() == 1000


def test_a_review_sent_while_its_batch_is_deleted_is_kept_or_refused(api, admin, first):
    reader, boss = api(first), api(admin)
    for round in range(ROUNDS):
        batch = make_batch([first], name=f"batch {round}")
        sending = partial((submit, skip)[round % 2], reader, take(reader, batch=batch.pk))
        sent, deleted = together(sending, partial(boss.delete, f"/api/v1/batches/{batch.pk}/"))
        kept = Review.objects.filter(assignment__batch=batch.pk).count()
        assert (sent.status_code, deleted.status_code, kept) in [(200, 409, 1), (409, 204, 0), (404, 204, 0)]


def test_two_tabs_and_two_readers_opening_an_examination_at_once_share_one_list(api, first, second):
    batch = findings_batch([first, second], 2, pool=True)
    opened = together(*(partial(take_list, api(reader)) for reader in (first, first, second, second)))
    assert [one["id"] for one in opened[::2]] == [one["id"] for one in opened[1::2]]
    assert (batch.findings_lists.count(), batch.findings_assignments.count()) == (1, 2)


def test_findings_sent_three_times_at_once_are_stored_once_and_a_rival_tab_is_stale(api, first):
    findings_batch([first])
    listed = take_list(api(first))
    bodies = [findings_body(listed, WET)] * 3 + [findings_body(listed, DRY)]
    answers = together(*(partial(send_list, api(first), listed, body) for body in bodies))
    assert [one.status_code for one in answers] in ([200, 200, 200, 409], [409, 409, 409, 200])
    assert (FindingsReview.objects.count(), FindingsOutcome.objects.count()) == (1, 1)


def test_two_last_findings_at_once_decide_the_list_and_its_unread_traces_once(api, first, second):
    batch = findings_batch([first, second], 2, "findings-only", spread(ROUNDS, each=2))
    for _ in range(ROUNDS):
        lists = [(api(reader), take_list(api(reader))) for reader in (first, second)]
        together(*(partial(answer, client, listed=listed) for client, listed in lists))
    assert list(FindingsOutcome.objects.values_list("state", flat=True)) == ["agreed"] * ROUNDS
    assert (states(batch), Resolution.objects.count()) == (["unread"] * 2 * ROUNDS, 2 * ROUNDS)


def test_a_trace_submitted_while_its_findings_are_amended_is_never_verified_against_them(api, first):
    for number in range(ROUNDS):
        batch = findings_batch([first], records=[] if number else None, name=f"round {number}")
        listed = answer(api(first), WET, take_list(api(first), batch=batch.pk))
        wet = take(api(first), batch=batch.pk)
        body = with_proposals(wet) | {"if_contradictory": "ask"}
        together(partial(send, api(first), wet, body), partial(answer, api(first), DRY, listed))
        assert states(batch)[0] == "pending"


def test_findings_sent_while_their_batch_is_deleted_are_kept_or_refused(api, admin, first):
    for number in range(ROUNDS):
        batch = findings_batch([first], 1, "findings-only", [] if number else None, name=f"round {number}")
        listed = take_list(api(first), batch=batch.pk)
        sent, deleted = together(
            partial(send_list, api(first), listed, findings_body(listed)),
            partial(api(admin).delete, f"/api/v1/batches/{batch.pk}/"),
        )
        assert (sent.status_code, deleted.status_code) in ((200, 409), (404, 204), (409, 204))
        assert FindingsReview.objects.filter(list__batch=batch.pk).exists() == (sent.status_code == 200)
