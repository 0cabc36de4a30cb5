import json

from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_saved, export, press, retype, select_phrase, stage, submit
from tests.support import record


def test_an_adjudicator_settles_what_two_readers_disagree_on(study):
    scan, pages, names, read = study.scan(), [], [], []
    for _ in range(2):
        pages.append(study.person())
        names.append(study.reader)
    study.assign([record("t1", scan, observation="A block on the right.")], reviewers=names, readers=2)
    for page, words in zip(pages, ("left", "left, at the back"), strict=True):
        page.goto("/read")
        axial = Pane(page, "axial", (40, 48)).loaded()
        read.append(page.url)
        axial.scroll_to(3)
        select_phrase(page, "Observation", "block")
        press(page, "p")
        axial.click(27, 32)
        press(page, "a e")
        retype(page, "Observation", "right", words)
        press(page, "Escape 3 a a")
        submit(page)
        page.wait_for_url("**/queue")

    judge = study.person("adjudicator")
    judge.goto("/queue")
    judge.get_by_role("link", name="Disputes").click()
    judge.get_by_role("row", name=scan).get_by_role("link").click()
    axial, card = Pane(judge, "axial", (40, 48)).loaded(), stage(judge, "Observation")
    expect(judge.locator("body")).not_to_contain_text(names[0] + " ")
    card.get_by_role("button", name="slice 3").first.click()
    expect(axial.slice).to_have_text("3 / 12")
    judge.get_by_role("group").filter(has_text="at the back").get_by_role(
        "button", name="Use this verdict"
    ).click()
    stage(judge, "Answer").get_by_role("button", name="Edit", exact=True).click()
    retype(judge, "Answer", "The answer", "A better answer")
    expect_saved(judge)
    judge.evaluate("localStorage.clear()")
    judge.reload()
    axial.loaded()
    press(judge, "7 Control+Enter")
    # A reader amends meanwhile, which the adjudicator must see before deciding.
    pages[0].goto(read[0])
    Pane(pages[0], "axial", (40, 48)).loaded()
    press(pages[0], "j j j r 1")
    submit(pages[0])
    pages[0].wait_for_url("**/queue")
    judge.get_by_role("button", name="Verify this trace").click()
    expect(judge.get_by_text("A reader has amended their review")).to_be_visible()
    expect(stage(judge, "Answer")).to_contain_text("rejected it")
    press(judge, "Control+Enter")
    expect(judge.get_by_role("dialog")).to_contain_text("A block on the left, at the back.")
    settled = judge.url
    judge.get_by_role("button", name="Verify this trace").click()
    # It goes on to the list, or to a dispute that another test has left.
    expect(judge).not_to_have_url(settled)

    item = study.items()["t1"]
    assert item["state"] == "verified"
    assert [one["final"] for one in item["stages"]][1::2] == [
        "A block on the left, at the back.",
        "A better answer of t1.",
    ]
    admin = study.person("admin")
    admin.goto(f"/batches/{study.batch}")
    expect(
        admin.get_by_role("region", name="Agreement", exact=True).get_by_role("row", name="Observation")
    ).to_contain_text("not defined")
    assert "A better answer" in json.loads(export(admin, "Preference pairs"))["chosen"][0]["content"]
    # The open page follows an amendment, though it changes neither the progress nor an outcome.
    pages[0].goto(read[0])
    Pane(pages[0], "axial", (40, 48)).loaded()
    press(pages[0], "c")
    pages[0].keyboard.type("Seen again.")
    press(pages[0], "Escape")
    submit(pages[0])
    expect(admin.get_by_role("region", name="Traces", exact=True)).to_contain_text("Seen again.")
    admin.get_by_role("link", name="Wrong side or location: 2").click()
    expect(admin.get_by_role("region", name="Traces", exact=True)).to_contain_text("Wrong side or location")
    admin.get_by_role("link", name="t1").click()
    expect(stage(admin, "Answer")).to_contain_text("adjudicating, edited it")
    admin.goto("/log?action=adjudicated")
    expect(admin.get_by_role("row", name=f"batch: {study.name},")).to_contain_text("t1")
