"""Against a real OpenID Connect provider on this machine."""

import pytest
import requests

from cortex_review.accounts.models import Event, User
from cortex_review.accounts.people import add_person, change_person
from cortex_review.accounts.second_factor import add_second_factor
from tests.accounts.browser import SESSION, Browser, code_for
from tests.reviews.work import ok
from tests.servers import free_port
from tests.services import identity_provider

ADDRESS = "reader@example.org"
CLAIMS = {
    "reader": {"email": "Reader@example.org", "email_verified": True},
    "namesake": {"email": ADDRESS, "email_verified": True},
    "unverified": {"email": ADDRESS, "email_verified": False},
    "stranger": {"email": "stranger@example.org", "email_verified": True, "preferred_username": "first"},
}


@pytest.fixture(scope="module")
def provider():
    with identity_provider(*({"sub": sub, **claims} for sub, claims in CLAIMS.items())) as service:
        yield service


def point_at(settings, url):
    app = {"provider_id": "oidc", "client_id": "review", "secret": "only-for-tests"}
    app["settings"] = {"server_url": url, "oauth_pkce_enabled": True}
    settings.OIDC_URL, settings.SOCIALACCOUNT_PROVIDERS = url, {"openid_connect": {"APPS": [app]}}


@pytest.fixture
def reader(provider, settings, db):
    point_at(settings, provider.url)
    return add_person(ADDRESS, "reviewer")


def way_back(browser, subject, onward="/queue"):
    away = browser.get("/sign-on/", {"next": onward})["Location"]
    return requests.post(away, {"sub": subject}, allow_redirects=False).headers["Location"]


def sign_on(subject, **more):
    """Where it ends, and who is then signed in."""
    browser = Browser()
    return browser.get(way_back(browser, subject, **more))["Location"], browser.get(SESSION).json().get(
        "username"
    )


def test_someone_whom_an_admin_added_is_signed_in_and_nobody_else_with_their_address(reader):
    assert ok(Browser().get(f"{SESSION}options/")) == {"provider": "single sign-on"}
    assert sign_on("unverified") == ("/sign-in?refused=unknown", None)
    assert sign_on("reader") == ("/queue", ADDRESS)
    assert sign_on("namesake") == ("/sign-in?refused=unknown", None)
    assert sign_on("reader", onward="https://elsewhere.invalid/") == ("/", ADDRESS)
    change_person(reader, None, active=False)
    assert sign_on("reader") == ("/sign-in?refused=unknown", None)
    change_person(reader, None, active=True)
    assert sign_on("namesake") == ("/queue", ADDRESS)
    assert "is verified" in Event.objects.filter(action="sign_on_refused").earliest("pk").subject


def test_nobody_is_added_by_signing_on_and_the_operator_chooses_the_claim(reader, first, settings):
    assert sign_on("stranger") == ("/sign-in?refused=unknown", None)
    assert User.objects.count() == 2
    settings.OIDC_CLAIM = "preferred_username"
    assert sign_on("stranger") == ("/queue", "first")


def test_it_does_not_get_round_a_second_factor_but_needs_none(reader, settings):
    settings.REQUIRE_SECOND_FACTOR, browser = True, Browser()
    browser.get(way_back(browser, "reader"))
    ok(browser.get("/api/v1/queue/"))
    add_second_factor(reader, "A" * 32, code_for("A" * 32))
    assert sign_on("reader") == ("/sign-in?refused=second_factor", None)


def test_an_answer_meant_for_another_browser_signs_nobody_in(reader):
    other = Browser()
    assert other.get(way_back(Browser(), "reader"))["Location"] == "/sign-in?refused=failed"
    assert other.get(SESSION).status_code == 401


def test_a_provider_that_is_down_or_not_set_up_is_no_failure_of_the_server(settings, db):
    assert ok(Browser().get(f"{SESSION}options/")) == {"provider": None}
    assert {Browser().get(path).status_code for path in ("/sign-on/", "/sign-on/callback/")} == {404}
    point_at(settings, f"http://127.0.0.1:{free_port()}")
    assert Browser().get("/sign-on/")["Location"] == "/sign-in?refused=failed"
