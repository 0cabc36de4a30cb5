import time
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db import OperationalError, connection
from django.utils import timezone

from cortex_review.accounts.credentials import invite, set_password
from cortex_review.accounts.models import Invitation, User
from cortex_review.batches.reviewers import deactivate
from tests.accounts.browser import OTHER, PASSWORD, SESSION, Browser
from tests.reviews.work import ok, refusal

pytestmark = pytest.mark.django_db


def test_signing_out_ends_the_login(signed_in):
    assert ok(signed_in.get(SESSION))["username"] == "first"
    ok(signed_in.send(SESSION, method="delete"), 204)
    assert signed_in.get("/api/v1/queue/").status_code == 401


def test_signing_in_and_writing_with_a_cookie_need_the_csrf_token(signed_in, first):
    assert Browser().post(SESSION, {"username": "first", "password": PASSWORD}).status_code == 403
    welcome = {"secret": invite(first).partition("#")[2], "password": OTHER}
    assert Browser().post("/api/v1/invitations/accept/", welcome).status_code == 403
    assert signed_in.post("/api/v1/assignments/next/").status_code == 403
    assert signed_in.send("/api/v1/assignments/next/").status_code == 204


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(signed_in):
    assert ok(Browser().sign_in("nobody"), 400) == ok(Browser().sign_in(password=OTHER), 400)


def test_ten_wrong_passwords_lock_that_name_out_for_a_while(signed_in, second):
    set_password(second, PASSWORD)
    browser = Browser()
    answers = [browser.sign_in(name, OTHER).status_code for name in ["first", "FIRST"] * 5]
    assert answers == [400] * 9 + [429]
    assert refusal(browser.sign_in()) == (429, "locked_out")
    ok(Browser().sign_in("second"))
    assert OTHER not in str(list(AccessAttempt.objects.values()))
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=6))
    ok(browser.sign_in())


def test_changing_a_password_needs_the_old_one_and_signs_out_other_browsers(signed_in):
    elsewhere = Browser()
    ok(elsewhere.sign_in())
    ok(signed_in.send("/api/v1/account/password/", {"current": OTHER, "password": OTHER}), 400)
    ok(signed_in.send("/api/v1/account/password/", {"current": PASSWORD, "password": OTHER}), 204)
    assert (signed_in.get(SESSION).status_code, elsewhere.get(SESSION).status_code) == (200, 401)
    ok(Browser().sign_in(password=OTHER))


def test_deactivating_ends_every_way_in(signed_in, first):
    link = invite(first)
    deactivate(first, None)
    assert signed_in.get(SESSION).status_code == 401
    assert (Browser().sign_in().status_code, Browser().accept(link).status_code) == (400, 400)


def test_an_invitation_works_once_and_a_weak_password_does_not_use_it_up(api, admin):
    link = ok(api(admin).post("/api/v1/people/", {"username": "ada", "role": "reviewer"}), 201)["link"]
    secret = link.partition("#")[2]
    assert secret not in str(list(Invitation.objects.values()))
    assert ok(api().post("/api/v1/invitations/check/", {"secret": secret})) == {"username": "ada"}
    browser = Browser()
    assert "too short" in ok(browser.accept(link, "short"), 400)["detail"]
    ok(browser.accept(link))
    assert ok(browser.get(SESSION))["username"] == "ada"
    ok(Browser().accept(link, OTHER), 400)


def test_a_link_stops_working_when_replaced_or_expired(api, admin, first):
    earlier, later = (ok(api(admin).post(f"/api/v1/people/{first.pk}/link/"), 201)["link"] for _ in "12")
    ok(Browser().accept(earlier), 400)
    Invitation.objects.update(expires_at=timezone.now())
    ok(Browser().accept(later), 400)


def test_the_first_link_makes_an_admin_only_while_there_is_none():
    assert refusal(Browser().get(SESSION)) == (401, "needs_admin")
    link = invite(None)
    ok(Browser().accept(link, "short", username="owner"), 400)
    assert not User.objects.exists()
    assert ok(Browser().accept(link, username="owner"))["role"] == "admin"
    ok(Browser().accept(invite(None), username="another"), 400)


def test_guessing_at_the_current_password_is_locked_out_too(signed_in):
    guess = {"current": OTHER, "password": OTHER}
    assert [signed_in.send("/api/v1/account/password/", guess).status_code for _ in range(10)] == [
        400
    ] * 9 + [429]


@pytest.mark.parametrize(("present", "status"), [(True, 200), (False, 401)])
def test_a_login_ends_after_an_hour_in_which_only_the_page_asked_for_anything(
    signed_in, monkeypatch, present, status
):
    start = time.time()

    def ask(minutes):
        monkeypatch.setattr(time, "time", lambda: start + 60 * minutes)
        return signed_in.get(
            "/api/v1/queue/", HTTP_X_IDLE_SECONDS=str(5 if present else 60 * minutes)
        ).status_code

    assert [ask(25), ask(50), ask(75)] == [200, 200, status]


def test_the_idle_time_out_can_be_turned_off(signed_in, monkeypatch, settings):
    settings.IDLE_SECONDS, later = 0, time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    ok(signed_in.get("/api/v1/queue/"))


def test_a_request_succeeds_though_the_time_of_its_login_cannot_be_noted(signed_in, monkeypatch):
    def refuse(execute, sql, *more):
        if sql.startswith("UPDATE"):
            raise OperationalError("database or disk is full")
        return execute(sql, *more)

    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    with connection.execute_wrapper(refuse):
        ok(signed_in.get("/api/v1/queue/"))
