from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_trace, press, retype, stage, submit
from tests.support import record

SEEN = "A block lies on the right. No effusion is seen."


def test_one_correction_reaches_a_later_trace_and_an_earlier_one_with_a_key_each(study):
    scan = study.scan()
    page = study.read([record(f"t{number}", scan, observation=SEEN) for number in (1, 2, 3)])
    card = stage(page, "Observation")
    Pane(page, "axial", (40, 48)).loaded()
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    expect(card.locator(".settled")).to_have_count(2)
    press(page, "a e")
    retype(page, "Observation", "right", "left")
    press(page, "Escape 3 a a")
    # On a slow link, whatever is fetched after the trace is shown comes too late.
    page.route("**/assignments/*/", lambda route: route.request.method == "GET" or route.continue_())
    submit(page)
    expect_trace(page, "t3")
    expect(card).to_contain_text("You corrected this in another trace")
    page.unroute_all(behavior="ignoreErrors")
    expect(card.locator(".settled")).to_have_text("No effusion is seen.")
    # Neither key may pass over the correction.
    press(page, "f y j k")
    expect(card.get_by_role("button", name="Keep my edit")).to_be_visible()
    press(page, "a a a")
    submit(page)
    expect_trace(page, "t1")
    expect(page.get_by_role("button", name="Keep as is and next")).to_be_visible()
    press(page, "y Enter Enter Enter")
    submit(page)
    page.wait_for_url("**/queue")
    verdicts = [item["reviews"][-1]["verdicts"][1] for item in study.items().values()]
    assert {(one["text"], *one["reasons"]) for one in verdicts} == {
        (SEEN.replace("right", "left"), "wrong_location")
    }
    assert [one["assisted"] for one in verdicts] == ["correction", "marks", "correction"]


def test_an_admin_sends_a_reader_to_the_riskiest_trace_which_shows_its_flag_and_asks_for_scores(study):
    scan, reader = study.scan(), study.person()
    name = study.reader
    study.load([record("sound", scan), record("cites", scan, reason="The report states that it is so.")])
    admin = study.person("admin")
    admin.goto(f"/checks?dataset={study.name}")
    expect(admin.get_by_role("link", name="Cites a report: 1")).to_be_visible()
    admin.get_by_role("button", name="Import scores").click()
    scores = {
        "name": "s.csv",
        "mimeType": "text/csv",
        "buffer": b"id,task,observation,reason,answer\ncites,5,5,2,5",
    }
    admin.get_by_role("dialog").locator("input[type=file]").set_input_files(scores)
    admin.get_by_label("Model that gave the scores").fill("elsewhere")
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_text("1 imported.")).to_be_visible()
    press(admin, "Escape")
    admin.get_by_role("button", name="Review the likeliest errors").click()
    admin.get_by_role("combobox", name="Reviewers").click()
    admin.get_by_role("option", name=name, exact=True).click()
    admin.get_by_role("textbox", name="Name").click()
    admin.get_by_role("textbox", name="Name").fill(study.name)
    admin.get_by_label("Also ask readers").select_option("stagewise@1")
    admin.get_by_role("radio", name="Trace by trace").check()
    admin.get_by_role("button", name="Create the batch").click()

    reader.goto("/queue")
    reader.get_by_role("link", name="Start reading").click()
    expect_trace(reader, "cites")
    expect(stage(reader, "Reasoning").locator(".flagged")).to_have_text("The report states")
    Pane(reader, "axial", (40, 48)).loaded()
    press(reader, "a a r 9 a 5 5 2")
    expect(reader.get_by_text("1 score left")).to_be_visible()
    press(reader, "4")
    submit(reader)
    expect_trace(reader, "sound")
    compared = admin.get_by_role("region", name="Agreement between automated scores and readers")
    expect(compared.get_by_role("row", name="Reasoning")).to_contain_text("100%")
    expect(admin.get_by_role("region", name="Share of traces that were sound")).to_contain_text(
        "ordered by risk"
    )


def test_a_trace_that_loops_is_shown_grey_and_can_be_edited(study):
    scan, text = study.scan(), "Ok. " * 3000 + "\nA nodule on the right."
    page = study.read([record(name, scan, observation=text) for name in ("t1", "t2")])
    Pane(page, "axial").loaded()
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    expect(stage(page, "Observation").locator(".settled")).to_have_count(3001)
    press(page, "a e")
    retype(page, "Observation", "right", "left")
    press(page, "Escape 3")
    expect(stage(page, "Observation").locator("ins")).to_have_text(["left"])
