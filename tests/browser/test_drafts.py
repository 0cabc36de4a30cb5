from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_saved, expect_trace, press, stage, submit

KEPT_HERE = "Kept on this computer only"


def add_words(page, words):
    press(page, "e")
    page.keyboard.type(f" {words}")


def expect_words(page, words):
    expect(stage(page, "Task").locator("ins")).to_have_text(f" {words}")


def test_work_kept_only_here_survives_a_second_tab_and_is_sent_from_any_page(study):
    page = study.read()
    url, second = page.url, page.context.new_page()
    second.goto(url)
    expect_trace(second, "t1")
    page.context.route("**/draft/", lambda route: route.abort())
    add_words(page, "Only here")
    expect(page.get_by_text(KEPT_HERE)).to_be_visible()
    page.close()
    press(second, "a")
    second.get_by_role("button", name="Load the other version").click()
    expect_words(second, "Only here")
    second.goto("about:blank")
    second.context.unroute("**/draft/")
    second.goto("/queue")
    second.wait_for_function("() => !Object.keys(localStorage).some((key) => key.startsWith('work '))")
    second.goto(url)
    expect_words(second, "Only here")


def test_passing_a_trace_on_asks_before_it_takes_work_away(study):
    page = study.read()
    add_words(page, "Mine")
    press(page, "Escape 0 s 1 Enter Enter")
    page.get_by_role("dialog", name="Discard your work").get_by_role("button", name="Keep my work").click()
    press(page, "a a a")
    submit(page)
    expect_trace(page, "t2")
    press(page, "b")
    expect_words(page, "Mine")
    press(page, "s 1 Enter")
    expect(page.get_by_role("dialog", name="Withdraw your review?")).to_be_visible()
    press(page, "s")
    expect_trace(page, "t2")
    assert [one["skip_reason"] for one in study.items()["t1"]["reviews"]] == [None, "wrong_body_part"]


def test_turning_on_step_by_step_takes_nothing_from_work_in_hand(study):
    page = study.read()
    press(page, "a a a e")
    page.keyboard.type(" Last stage")
    expect_saved(page)
    study.change(step_by_step=True)
    page.reload()
    expect(stage(page, "Answer").locator("ins")).to_have_text(" Last stage")
    # The reload came before a reason was given, so the number keys ask for one and set no window.
    soft = page.get_by_role("button", name="Soft tissue").locator("kbd")
    expect(soft).to_be_hidden()
    press(page, "1")
    expect(soft).to_be_visible()
    study.change(step_by_step=False)
    page.reload()
    submit(page)
    expect_trace(page, "t2")
    expect(page.get_by_text("1 of 3", exact=True)).to_be_visible()
    study.change(step_by_step=True)
    press(page, "f")
    submit(page)
    expect_trace(page, "t3")
    assert study.items()["t1"]["reviews"][0]["verdicts"][3]["reasons"] == ["false_finding"]


def test_work_done_offline_is_sent_once_when_the_connection_returns(study):
    page = study.read()
    Pane(page, "axial").loaded()
    page.context.set_offline(True)
    add_words(page, "Offline")
    expect(page.get_by_text(KEPT_HERE)).to_be_visible()
    press(page, "Escape 0 a a a")
    submit(page)
    expect(page.get_by_text("will be sent when the connection returns")).to_be_visible()
    page.context.set_offline(False)
    expect_trace(page, "t2")
    (review,) = study.items()["t1"]["reviews"]
    assert review["verdicts"][0]["text"] == "The task of t1. Offline"


def test_an_expired_login_is_renewed_without_leaving_the_trace(study):
    page = study.read()
    Pane(page, "axial").loaded()
    page.context.clear_cookies()
    add_words(page, "X")
    expect(page.get_by_role("dialog", name="Your login has expired")).to_be_visible()
    expect(page.get_by_text(KEPT_HERE)).to_be_visible()
    page.get_by_label("Password", exact=True).fill("wrong")
    press(page, "Enter")
    expect(page.get_by_text("The user name or the password is wrong.")).to_be_visible()
    page.get_by_label("Password", exact=True).fill("a long test passphrase")
    press(page, "Enter")
    expect_saved(page)
    expect(page.get_by_label("Task text")).to_have_value("The task of t1. X")


def test_a_submission_counts_once_after_a_double_click_and_a_lost_response(study):
    page = study.read()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/submit/", lose_the_answer, times=1)
    press(page, "f")
    page.get_by_role("button", name="Submit and next").dblclick()
    expect_trace(page, "t2")
    assert [len(item["reviews"]) for item in study.items().values()] == [1, 0, 0]


def test_a_submission_cut_off_by_a_closed_tab_is_sent_on_the_next_visit(study):
    page = study.read()
    page.route("**/submit/", lambda route: route.abort())
    press(page, "f")
    submit(page)
    expect(page.get_by_text("will be sent when the connection returns")).to_be_visible()
    later = page.context.new_page()
    page.close()
    later.goto("/queue")
    expect(later.get_by_text("1 of 3 traces done")).to_be_visible()


def test_two_tabs_never_overwrite_each_other_unasked(study):
    page = study.read()
    # As Duplicate does, this hands the new tab the first one's sessionStorage.
    with page.expect_popup() as opened:
        page.evaluate("void window.open(location.href)")
    other = opened.value
    expect_trace(other, "t1")
    add_words(page, "First tab")
    expect_saved(page)
    add_words(other, "Second tab")
    expect(other.get_by_role("region", name="The other version")).to_contain_text("First tab")
    other.get_by_role("button", name="Load the other version").click()
    expect_words(other, "First tab")

    press(page, "Escape 0 a a a")
    submit(page)
    expect_trace(page, "t2")
    press(other, "r 1 a a a")
    expect(other.get_by_text("submitted this trace from another tab")).to_be_visible()
    other.get_by_role("button", name="Keep what is on this screen").click()
    submit(other)
    expect_trace(other, "t2")
    assert [review["verdicts"][0]["verdict"] for review in study.items()["t1"]["reviews"]] == [
        "edit",
        "reject",
    ]


def test_a_part_of_the_ui_that_does_not_arrive_offers_a_reload(study):
    page = study.person("admin")
    page.route("**/AdminRoutes-*.js", lambda route: route.abort())
    page.goto("/people")
    expect(page.get_by_role("button", name="Reload")).to_be_visible()
    page.unroute_all()
    page.get_by_role("button", name="Reload").click()
    expect(page.get_by_role("heading", name="People")).to_be_visible()
