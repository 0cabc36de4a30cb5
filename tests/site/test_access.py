from cortex_review.accounts.credentials import set_password
from cortex_review.accounts.people import change_person
from tests.reviews.work import REJECT, load, make_batch, ok, reopen, review, spread, submit, take
from tests.site.routes import (
    ADJUDICATOR,
    ADMIN,
    HOLDER,
    OPEN,
    PASSWORD,
    READER,
    SECRET_WORDS,
    SIGNED_IN,
    attempt,
    served,
)
from tests.support import record

# For a stranger, a reviewer without the work, the reviewer who has it, and an admin.
ANSWERS = {
    OPEN: ["yes", "yes", "yes", "yes"],
    SIGNED_IN: [401, "yes", "yes", "yes"],
    READER: [401, 404, "yes", "yes"],
    HOLDER: [401, 404, "yes", 404],
    ADJUDICATOR: [401, 403, 403, "yes"],
    ADMIN: [401, 403, 403, "yes"],
}


def test_every_route_answers_only_those_it_is_for(api, admin, first, third, staged_routes):
    assert {(route.method, route.pattern) for route in staged_routes} == served()
    set_password(third, PASSWORD)
    clients = [api(), api(third), api(first), api(admin)]
    told = set()
    for route in staged_routes:
        responses = [attempt(client, route) for client in clients]
        answers = ["yes" if one.status_code < 300 else one.status_code for one in responses]
        assert answers == ANSWERS[route.who], route
        told |= {at for at, one in enumerate(responses) if SECRET_WORDS.encode() in one.body}
    assert told == {3}


def test_an_adjudicator_is_not_an_admin(api, third, staged_routes):
    change_person(third, None, role="adjudicator")
    client = api(third)
    assert {attempt(client, route).status_code for route in staged_routes if route.who == ADMIN} == {403}
    assert {attempt(client, route).status_code for route in staged_routes if route.who == ADJUDICATOR} == {
        200
    }
    assert {
        attempt(client, route).status_code for route in staged_routes if route.who in (READER, HOLDER)
    } == {404}


def test_the_health_check_needs_no_login(api, db):
    assert ok(api().get("/healthz")) == {"status": "ok"}


def test_what_a_reader_is_sent_does_not_change_with_another_readers_verdicts(api, first, second):
    make_batch([first, second], [record("one"), record("two")], readers=2)
    client = api(first)
    done = review(client)

    def everything():
        lists = [ok(client.get(f"/api/v1/{name}/")) for name in ("queue", "assignments", "scans")]
        return [reopen(client, done), take(client), *lists]

    before = everything()
    review(api(second), answer=REJECT)
    review(api(second), task=REJECT)
    assert everything() == before
    assert set(ok(submit(client, take(client)))) == {"id", "revision", "submitted_at"}


def test_a_reader_sees_the_examinations_of_their_batches_and_not_where_files_are(api, first, second):
    make_batch([first], spread(1))
    load([record("twin", "valid_0_a_2.nii.gz"), record("other", "valid_0_b_1.nii.gz")])
    scans = ok(api(first).get("/api/v1/scans/"))["results"]
    assert [scan["name"] for scan in scans] == ["valid_0_a_1.nii.gz", "valid_0_a_2.nii.gz"]
    assert "path" not in scans[0]
    assert ok(api(second).get("/api/v1/scans/"))["results"] == []
