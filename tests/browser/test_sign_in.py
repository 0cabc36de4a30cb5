from playwright.sync_api import expect

from tests.accounts.browser import code_for
from tests.browser.access import LAPTOP, faults_on
from tests.browser.screen import Pane, post, press, sign_in
from tests.servers import PASSWORD, Site
from tests.services import identity_provider
from tests.support import record

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_required_second_factor_is_added_and_asked_for_and_single_sign_on_needs_none(
    browser, new_page, tmp_path
):
    with identity_provider(
        {"sub": "reader", "email": "reader@example.org", "email_verified": True}
    ) as provider:
        settings = {
            "OIDC_URL": provider.url,
            "OIDC_CLIENT_ID": "review",
            "OIDC_CLIENT_SECRET": "only-for-tests",
        }
        settings |= {"OIDC_NAME": "the hospital", "REQUIRE_SECOND_FACTOR": "1"}
        with Site(tmp_path, **{f"CORTEX_REVIEW_{name}": value for name, value in settings.items()}) as site:
            site.serve("serve", "--port", 0, "--no-workers")
            page = new_page(site, viewport=LAPTOP)
            page.goto(site.printed(r"(http\S+/welcome#\S+)\n")[1])
            for label, value in {
                "Username": "owner",
                "New password": PASSWORD,
                "Repeat it": PASSWORD,
            }.items():
                page.get_by_label(label).fill(value)
            press(page, "Enter")
            page.get_by_role("button", name="Sign out").click()
            page.wait_for_url("**/sign-in")
            sign_in(page, "owner")
            secret = page.locator("code").inner_text().replace(" ", "")
            assert faults_on(page) == []
            page.get_by_role("textbox", name="Code").fill(code_for(secret))
            page.get_by_label("Your password").fill(PASSWORD)
            press(page, "Enter")
            page.get_by_role("button", name="I have saved them").wait_for()
            assert faults_on(page) == []
            page.get_by_role("button", name="I have saved them").click()
            page.wait_for_url("**/batches")
            page.goto("/batches/new")
            expect(page.get_by_text("No traces yet")).to_be_visible()

            page = new_page(site)
            page.goto("/people")
            sign_in(page, "owner")
            page.get_by_label("Code").fill(code_for(secret, 1))
            assert faults_on(page) == []
            press(page, "Enter")
            page.get_by_role("button", name="Add a person").click()
            page.get_by_label("Username").fill("reader@example.org")
            page.get_by_role("button", name="Add and make a link").click()
            page.get_by_label("One-time link").wait_for()

            page.goto(site.json("reset_password", "owner")["link"])
            for label in ("New password", "Repeat it"):
                page.get_by_label(label).fill(PASSWORD)
            press(page, "Enter")
            expect(page.get_by_role("alert")).to_contain_text("Your new password is saved")

            with browser.new_context() as context:
                # The provider's own page asks the internet for its styles.
                context.route(lambda url: "127.0.0.1" not in url.split("/")[2], lambda route: route.abort())
                reader = context.new_page()
                reader.goto(f"{site.url}/account")
                reader.get_by_role("link", name="Continue with the hospital").click()
                reader.locator("button[value=reader]").first.click()
                expect(reader.get_by_role("heading", name="reader@example.org")).to_be_visible()
            assert not any(
                word in site.log.read_text() for word in (PASSWORD, secret, "only-for-tests", "Traceback")
            )


def test_a_page_left_alone_tells_the_server_so_and_is_hidden_once_its_login_has_ended(study):
    page = study.person()
    page.clock.install()
    page.goto("/queue")
    page.get_by_role("main").wait_for()
    with page.expect_request(lambda sent: int(sent.headers.get("x-idle-seconds", 0)) >= 600):
        page.clock.fast_forward("10:00")
    page.context.clear_cookies()
    page.clock.fast_forward("01:00")
    expect(page.get_by_role("dialog", name="Your login has expired")).to_be_visible()
    assert (
        page.locator(".mantine-Modal-overlay")
        .evaluate("one => getComputedStyle(one).backgroundColor")
        .startswith("rgb(")
    )


def test_the_second_window_shows_no_scan_while_the_login_has_expired(study):
    page = study.read()
    with page.expect_popup() as opened:
        press(page, "w")
    second = Pane(opened.value, "axial").loaded().page
    page.context.clear_cookies()
    press(page, "a")
    dialog = page.get_by_role("dialog", name="Your login has expired")
    expect(dialog).to_be_visible()
    expect(second.locator("body *:visible")).to_have_count(0)
    dialog.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Enter")
    expect(second.locator("canvas").first).to_be_visible()


def test_markup_in_a_file_name_and_a_comment_stays_text(study):
    scan = study.scan(name=MARKUP)
    page = study.read([record("t1", scan)])
    expect(Pane(page, "axial").loaded().root).to_contain_text(scan)
    assignment = int(page.url.rpartition("/")[2])
    body = {"request_id": "0" * 32, "base_revision": 0, "reason": "needs_prior", "comment": f"{MARKUP} said"}
    assert post(page, f"assignments/{assignment}/skip/", body).ok
    admin = study.person("admin")
    admin.goto(f"/batches/{study.batch}")
    for words in (scan, body["comment"]):
        expect(admin.get_by_text(words).first).to_be_visible()
    assert page.locator("img[src=x]").count() + admin.locator("img[src=x]").count() == 0
