from playwright.sync_api import expect

from tests.browser.screen import expect_trace, press, retype, submit
from tests.support import record

EFFUSION = {
    "observation": "The heart is enlarged. There is a left pleural effusion.",
    "reason": "That suggests heart failure.",
    "answer": "Cardiomegaly. A left pleural effusion.",
}


def strike_the_effusion(page):
    press(page, "a e")
    retype(page, "Observation", " There is a left pleural effusion.", "")
    press(page, "Escape 1 a a")
    submit(page)
    warning = page.get_by_role("alert", name="Contradictions")
    expect(warning).to_contain_text("Reports pleural effusion, which the observation no longer does.")
    return warning


def test_a_correction_that_leaves_a_contradiction_is_mended_or_overruled(study):
    scan = study.scan()
    records = [record("t1", scan, **EFFUSION), record("t2", study.scan(name="2"), **EFFUSION)]
    page = study.read(records, page_options={"viewport": {"width": 1366, "height": 768}})
    warning = strike_the_effusion(page)
    warning.get_by_role("button", name="Edit Answer").click()
    retype(page, "Answer", " A left pleural effusion.", "")
    expect(warning).to_have_count(0)
    press(page, "Escape 1")
    submit(page)

    expect_trace(page, "t2")
    strike_the_effusion(page)
    # Neither a reload nor pressing the usual key again overrules it.
    page.reload()
    submit(page)
    expect(warning.get_by_role("button", name="Submit anyway")).to_be_visible()
    press(page, "Control+Shift+Enter")
    page.wait_for_url("**/queue")
    mended, kept = (study.items()[name]["reviews"] for name in ("t1", "t2"))
    assert [(one["overruled"], one["verdicts"][3]["text"]) for one in mended] == [(None, "Cardiomegaly.")]
    assert [[found["text"] for found in one["overruled"]] for one in kept] == [["A left pleural effusion."]]


def test_a_reader_who_has_moved_on_is_told_that_their_correction_was_not_submitted(study):
    scan = study.scan()
    page = study.read([record("t1", scan, **EFFUSION), record("t2", scan)])
    page.route("**/submit/", lambda route: route.abort())
    press(page, "a e")
    retype(page, "Observation", " There is a left pleural effusion.", "")
    press(page, "Escape 1 a a")
    submit(page)
    expect(page.get_by_text("will be sent when the connection returns")).to_be_visible()
    press(page, "]")
    expect_trace(page, "t2")
    page.unroute("**/submit/")
    page.get_by_role("link", name="Open it and submit again").click()
    expect_trace(page, "t1")
    submit(page)
    expect(page.get_by_role("button", name="Submit anyway")).to_be_visible()
