import json

from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_trace, press, retype, stage, submit
from tests.support import record, shared


def verdicts(item, *fields):
    return [tuple(verdict[field] for field in fields) for verdict in item["reviews"][-1]["verdicts"]]


def test_nothing_is_accepted_until_the_reader_says_so(study):
    page = study.read()
    Pane(page, "axial").loaded()
    expect(page.locator("[data-verdict]")).to_have_count(0)
    page.keyboard.down("a")
    page.keyboard.down("a")
    page.keyboard.up("a")
    expect(page.locator("[data-verdict=accept]")).to_have_count(1)
    expect(page.get_by_role("button", name="Submit and next")).to_be_disabled()


def test_a_change_asks_for_each_later_verdict_again_and_on_its_own(study):
    page = study.read()
    press(page, "f k k k j r 1 f")
    for title in ("Reasoning", "Answer"):
        expect(stage(page, title)).to_contain_text("You changed the observation that this stage depends on.")
    expect(page.get_by_text("2 stages left")).to_be_visible()
    press(page, "Enter a")
    submit(page)
    expect_trace(page, "t2")
    assert verdicts(study.items()["t1"], "verdict", "accepted_with_rest") == [
        ("accept", True),
        ("reject", False),
        ("accept", False),
        ("accept", False),
    ]


def test_an_edit_needs_a_reason_and_may_hold_no_stage_tag(study):
    page = study.read()
    press(page, "a a a e")
    retype(page, "Answer", "The", "</answer>")
    expect(stage(page, "Answer")).to_contain_text("cannot contain the stage tag </answer>")
    retype(page, "Answer", "</answer>", "No")
    press(page, "Escape Escape")
    expect(page.get_by_text("1 stage left")).to_be_visible()
    press(page, "Enter Shift+4 7")
    submit(page)
    expect_trace(page, "t2")
    assert verdicts(study.items()["t1"], "text", "reasons")[3] == (
        "No answer of t1.",
        ["wrong_severity", "does_not_follow"],
    )


def test_undo_takes_back_a_verdict_and_a_whole_edit(study):
    page = study.read()
    press(page, "a e")
    page.keyboard.type(" Added words.")
    press(page, "Escape Escape u")
    expect(stage(page, "Observation")).not_to_contain_text("Added")
    press(page, "Control+z")
    expect(page.locator("[data-verdict]")).to_have_count(0)
    press(page, "Shift+U Shift+U")
    expect(stage(page, "Observation").locator("ins")).to_have_text(" Added words.")


def test_cannot_judge_is_a_skip_that_reaches_the_admin_with_its_comment(study):
    page = study.read()
    press(page, "c")
    page.keyboard.type("Compare with <b>last year</b>")
    press(page, "Escape s 4 Enter")
    expect_trace(page, "t2")
    assert study.items()["t1"]["state"] == "pending"
    admin = study.person("admin")
    admin.goto(f"/batches/{study.batch}")
    admin.get_by_role("link", name="See the reasons").click()
    expect(
        admin.get_by_text("Can't judge (needs a prior study). Compare with <b>last year</b>")
    ).to_be_visible()


def test_a_reader_goes_back_and_amends(study):
    page = study.read()
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    press(page, "b")
    expect_trace(page, "t1")
    expect(page.locator("[data-verdict=accept]")).to_have_count(4)
    press(page, "j j j r z")
    submit(page)
    expect_trace(page, "t2")
    item = study.items()["t1"]
    assert item["state"] == "rejected"
    assert [(review["revision"], review["current"]) for review in item["reviews"]] == [(1, False), (2, True)]


def test_the_question_and_stages_are_laid_out_and_markup_stays_text(study):
    question = "History: cough.\nWhich? (a) One (b) Two <img src=x onerror=alert(1)><multiple_choice>"
    observation = (
        "## Lungs\n- A *small* nodule of 5*4*3 mm\n- <script>alert(1)</script> [link](http://x.invalid)"
    )
    page = study.read([record("t1", study.scan(), "closedended", question, observation=observation)])
    expect(page.get_by_text("Multiple choice · History: cough.")).to_be_visible()
    expect(page.get_by_role("heading", name="Which?", exact=True)).to_be_visible()
    expect(page.get_by_label("Options").get_by_role("listitem")).to_have_text(
        ["(a) One", "(b) Two <img src=x onerror=alert(1)>"]
    )
    card = stage(page, "Observation")
    expect(card.get_by_role("heading", name="Lungs", exact=True)).to_be_visible()
    expect(card.locator("em")).to_have_text("small")
    expect(card.locator("[data-kind=item]")).to_have_text(
        ["A small nodule of 5*4*3 mm", "<script>alert(1)</script> [link](http://x.invalid)"]
    )


def test_every_sample_can_be_accepted_from_text_alone_and_is_exported_unchanged(study):
    records = json.loads(shared("samples/cortex/readable.json").read_text())
    page = study.read(records, allow_missing_scans=True)
    expect(page.get_by_text("You are judging from the text alone")).to_be_visible()
    for done in range(len(records)):
        expect(page.get_by_text(f"{done} of {len(records)}", exact=True)).to_be_visible()
        press(page, "f")
        submit(page)
    expect(page.get_by_text("Finished. Thank you.")).to_be_visible()
    assert study.site.admin.export(study.batch, "source") == records
    assert all(item["reviews"][0]["without_scan"] for item in study.items().values())


def test_the_help_lists_the_keys_and_holds_them_while_it_is_open(study):
    page = study.read(guidelines="Check the **side**.")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Accept the remaining stagesF")
    press(page, "a Escape g")
    expect(page.get_by_role("dialog").locator("strong")).to_have_text("side")
    expect(page.locator("[data-verdict]")).to_have_count(0)


def test_the_original_report_is_shown_on_request_and_that_is_recorded(study):
    scan = study.scan()
    reports = study.folder / "reports.csv"
    reports.write_text(f"VolumeName,Findings_EN\n{scan},A dense block on the left.\n")
    study.add(study.folder / scan, reports=str(reports))
    page = study.read([record(name, scan) for name in ("t1", "t2", "t3")], report="on_request")
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    press(page, "h")
    page.get_by_role("button", name="Show the report").click()
    expect(page.get_by_label("Original report")).to_contain_text("A dense block on the left.")
    press(page, "f")
    submit(page)
    expect_trace(page, "t3")
    assert [study.items()[name]["reviews"][0]["report_seen"] for name in ("t1", "t2")] == [False, True]
