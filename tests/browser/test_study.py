"""A reader study from its sample to its bundle, using only the UI."""

import io
import json
import re
import zipfile

from playwright.sync_api import expect

from tests.browser.screen import Pane, download, expect_trace, export, press, retype, stage, submit
from tests.support import record


def start_batch(admin, study, name, reviewers):
    admin.goto("/batches/new")
    admin.get_by_role("combobox", name="Reviewers").click()
    for reviewer in reviewers:
        admin.get_by_role("option", name=reviewer, exact=True).click()
    admin.get_by_role("textbox", name="Name").click()
    admin.get_by_role("textbox", name="Name").fill(name)
    admin.get_by_label("Dataset").select_option(study.name)


def finish_batch(admin, name):
    admin.get_by_role("radio", name="Trace by trace").check()
    admin.get_by_role("button", name="Create the batch").click()
    expect(admin.get_by_role("heading", name=name)).to_be_visible()


def test_two_readers_and_an_adjudicator_take_a_sample_through_to_the_bundle(study):
    scan = study.scan()
    kinds = {"side": "closedended", "sound": "openended", "unlisted": "openended"}
    study.load([record(id, scan, kind, observation="A block on the right.") for id, kind in kinds.items()])
    readers = {}
    for _ in range(2):
        page = study.person()
        readers[study.reader] = page
    admin = study.person("admin")
    start_batch(admin, study, study.name, readers)
    admin.get_by_label("Readers for each trace").select_option("Two")
    # Enter in a field must not make the batch.
    admin.get_by_role("textbox", name="Name").press("Enter")
    admin.get_by_label("Ids", exact=True).fill("side, sound, typo")
    preview = admin.get_by_role("complementary", name="Preview")
    expect(preview).to_contain_text("lacks 1 id of the list: typo")
    ids = {"name": "ids.csv", "mimeType": "text/csv", "buffer": b"id;note\r\nside;x\r\nsound;y\r\n"}
    admin.get_by_label("File of ids").set_input_files(ids)
    admin.get_by_label("Selection", exact=True).select_option("trace")
    admin.get_by_label("Traces", exact=True).fill("2")
    admin.get_by_role("combobox", name="Stratify by").fill("task_type")
    admin.keyboard.press("Enter")
    expect(preview.get_by_role("row", name="Multiple choice")).to_contain_text("1 of 1")
    expect(preview).to_contain_text("for 4 reads")
    finish_batch(admin, study.name)

    one, other = readers.values()
    admin.get_by_role("button", name="Pause").click()
    one.goto("/queue")
    expect(one.get_by_text("You can continue when an admin resumes the batch.")).to_be_visible()
    admin.get_by_role("button", name="Resume").click()
    other.goto("/queue")
    for page in (one, other):
        page.get_by_role("link", name="Start reading").click()
        Pane(page, "axial", (40, 48)).loaded()
        if page is one:
            press(page, "a e")
            retype(page, "Observation", "right", "left")
            press(page, "Escape 3 a a")
        else:
            press(page, "f")
        submit(page)
        expect_trace(page, "sound")
        press(page, "a a a a")
        submit(page)
        expect(page.get_by_text("Finished. Thank you.")).to_be_visible()

    judge = study.person("adjudicator")
    judge.goto("/disputes")
    judge.get_by_role("row", name=scan).get_by_role("link").click()
    Pane(judge, "axial", (40, 48)).loaded()
    judge.get_by_role("group").filter(has_text="edited it").get_by_role(
        "button", name="Use this verdict"
    ).click()
    press(judge, "a a a Control+Enter")
    judge.get_by_role("button", name="Verify this trace").click()

    expect(admin.get_by_role("link", name="2 verified")).to_be_visible()
    expect(admin.get_by_role("region", name="Progress")).to_contain_text("4 of 4")
    expect(
        admin.get_by_role("region", name="Agreement", exact=True).get_by_role("row", name="Observation").first
    ).to_contain_text("50%")
    assert b"1 of them by an adjudicator" in download(admin, "Study report")
    bundle = zipfile.ZipFile(io.BytesIO(export(admin, "Release bundle")))
    corrected, sound = (json.loads(bundle.read(f"data/{kind}.json")) for kind in ("closedended", "openended"))
    assert corrected == [record("side", scan, "closedended", observation="A block on the left.")]
    assert [found["id"] for found in sound] == ["sound"]

    newcomer, name = study.person(), study.reader
    start_batch(admin, study, f"{study.name} practice", [name])
    admin.get_by_label("Use them for").select_option("practice")
    admin.get_by_label("Answer key").select_option(study.name)
    finish_batch(admin, f"{study.name} practice")
    newcomer.goto("/read")
    Pane(newcomer, "axial", (40, 48)).loaded()
    expect(newcomer.get_by_role("main")).not_to_contain_text("answer key")
    press(newcomer, "f")
    submit(newcomer)
    expect(newcomer.get_by_text("You missed an error")).to_be_visible()
    expect(stage(newcomer, "Observation").locator("ins")).to_have_text("left")
    press(newcomer, "Control+Enter")
    expect_trace(newcomer, "sound")
    expect(admin.get_by_role("region", name="Reader accuracy against the answer key")).to_contain_text(
        re.compile(f"{name} ?0 of 1")
    )
