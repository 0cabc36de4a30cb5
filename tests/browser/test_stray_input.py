"""Keys and clicks meant for one thing must never change a verdict by way of another."""

from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_saved, expect_trace, press, stage, submit
from tests.support import record


def test_typing_in_the_second_window_goes_into_the_open_editor(study):
    page = study.read()
    with page.expect_popup() as opened:
        press(page, "w")
    Pane(opened.value, "axial").loaded()
    press(opened.value, "e")
    opened.value.keyboard.type(" A small effusionx")
    press(opened.value, "Backspace Escape 1")
    expect(stage(page, "Task").locator("ins")).to_have_text(" A small effusion")
    expect(stage(page, "Task")).to_contain_text("Finding is not there")


def test_an_open_editor_keeps_the_keys_until_the_scan_is_clicked_and_then_gives_no_verdicts(study):
    page = study.read()
    axial = Pane(page, "axial", (40, 48)).loaded()
    press(page, "e x")
    stage(page, "Task").locator("ins").click()
    press(page, "a")
    axial.click(20, 20)
    press(page, "1 a r s f e b")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 400 L 40")
    expect(page.get_by_label("Task text")).to_have_value("The task of t1.xab")
    expect(page.locator("[data-verdict]")).to_have_attribute("data-verdict", "edit")


def test_looking_at_an_earlier_edit_leaves_a_rejection_standing(study):
    page = study.read()
    press(page, "e x Escape 1 k r 2 k e Escape")
    expect(stage(page, "Task")).to_have_attribute("data-verdict", "reject")
    press(page, "e")
    page.get_by_role("button", name="Use this earlier edit").click()
    expect(stage(page, "Task")).to_have_attribute("data-verdict", "edit")


def test_a_number_key_is_a_window_once_a_reason_is_clicked_or_the_scan_is(study):
    page = study.read()
    axial, card = Pane(page, "axial", (40, 48)).loaded(), stage(page, "Task")
    press(page, "r")
    axial.click(20, 20)
    press(page, "3")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 2500 L 480")
    card.get_by_text("Give a reason").click()
    card.get_by_role("button", name="Wording only").click()
    press(page, "1 Escape")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 400 L 40")
    expect(card.locator(".chip")).to_have_text(["Wording only"])


def test_a_click_does_not_scroll_the_text_from_under_a_second_click(study):
    observation = "\n".join(f"Line{number} of a long observation." for number in range(60))
    page = study.read([record("t1", study.scan(), observation=observation)])
    page.get_by_text("Line3 of").dblclick(position={"x": 10, "y": 8}, delay=80)
    assert page.evaluate("getSelection().toString().trim()") == "Line3"


def test_a_change_to_a_submitted_review_is_flagged_until_it_is_sent_or_undone(study):
    page = study.read()
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    page.go_back()
    expect_trace(page, "t1")
    press(page, "c x Escape")
    expect(page.get_by_text("Changes not yet submitted")).to_be_visible()
    queue = page.context.new_page()
    queue.goto("/queue")
    expect(queue.get_by_text("Changes not yet submitted")).to_be_visible()
    press(page, "u")
    expect_saved(page)
    queue.reload()
    expect(queue.get_by_role("cell", name="Accepted")).to_be_visible()
