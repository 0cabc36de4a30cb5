from types import SimpleNamespace

import pytest
from django.core.management import call_command

from cortex_review.accounts.credentials import invite
from tests.accounts.browser import OTHER, PASSWORD, SESSION, Browser, code_for
from tests.reviews.work import ok, refusal

FACTOR = "/api/v1/account/second-factor/"


def add(browser, **changed):
    secret = ok(browser.send(f"{FACTOR}secret/"))["secret"]
    body = {"secret": secret, "code": code_for(secret), "current": PASSWORD} | changed
    return body, browser.send(FACTOR, body)


@pytest.fixture
def phone(signed_in):
    body, answer = add(signed_in)
    return SimpleNamespace(secret=body["secret"], used=body["code"], **ok(answer))


def test_the_password_alone_is_not_enough_and_a_code_works_once(phone):
    browser, code = Browser(), code_for(phone.secret, 1)
    assert refusal(browser.sign_in()) == (400, "needs_code")
    assert refusal(browser.sign_in(code=phone.used)) == (400, "wrong_code")
    assert refusal(browser.sign_in(password=OTHER, code=code)) == (400, "invalid")
    assert browser.get(SESSION).status_code == 401
    assert ok(browser.sign_in(code=f"{code[:3]} {code[3:]}"))["has_second_factor"]
    assert refusal(Browser().sign_in(code=code)) == (400, "wrong_code")


def test_a_recovery_code_works_once(phone):
    assert [Browser().sign_in(code=phone.recovery_codes[3]).status_code for _ in "12"] == [200, 400]


def test_wrong_codes_lock_the_name_out_though_the_password_is_right(phone):
    answers = [Browser().sign_in(code="0").status_code for _ in range(10)]
    assert answers == [400] * 9 + [429]
    assert refusal(Browser().sign_in(code=code_for(phone.secret, 1))) == (429, "locked_out")


@pytest.mark.parametrize("wrong", [{"code": "0"}, {"current": OTHER}])
def test_it_is_not_added_without_the_password_and_a_code(signed_in, wrong):
    ok(add(signed_in, **wrong)[1], 400)
    assert not ok(Browser().sign_in())["has_second_factor"]


def test_adding_it_signs_out_other_browsers(signed_in):
    ok((elsewhere := Browser()).sign_in())
    ok(add(signed_in)[1])
    assert (signed_in.get(SESSION).status_code, elsewhere.get(SESSION).status_code) == (200, 401)


def test_a_password_link_does_not_get_round_it(phone, first):
    ok((browser := Browser()).accept(invite(first), OTHER))
    assert browser.get(SESSION).status_code == 401
    assert refusal(browser.sign_in(password=OTHER)) == (400, "needs_code")


@pytest.mark.parametrize("by", ["owner", "admin", "operator"])
def test_it_can_be_removed(phone, signed_in, api, admin, first, by):
    if by == "owner":
        ok(signed_in.send(f"{FACTOR}remove/", {"current": OTHER}), 400)
        ok(signed_in.send(f"{FACTOR}remove/", {"current": PASSWORD}), 204)
    elif by == "admin":
        assert [one["has_second_factor"] for one in ok(api(admin).get("/api/v1/people/"))] == [False, True]
        ok(api(admin).post(f"/api/v1/people/{admin.pk}/second-factor/remove/"), 400)
        ok(api(admin).post(f"/api/v1/people/{first.pk}/second-factor/remove/"))
    else:
        call_command("reset_password", "first", "--remove-second-factor")
    ok(Browser().sign_in())


def test_where_it_is_required_a_login_can_do_nothing_else_until_it_is_added(signed_in, settings, api, first):
    settings.REQUIRE_SECOND_FACTOR = True
    assert ok(signed_in.get(SESSION))["owes_second_factor"]
    assert refusal(signed_in.get("/api/v1/queue/")) == (403, "needs_second_factor")
    assert refusal(signed_in.send("/api/v1/tokens/")) == (403, "needs_second_factor")
    ok(api(first).get("/api/v1/queue/"))
    ok(add(signed_in)[1])
    ok(signed_in.get("/api/v1/queue/"))
