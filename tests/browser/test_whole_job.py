"""From an empty installation to a downloaded export, on a real CT, using only the UI."""

import copy
import json

import pytest
from playwright.sync_api import expect

from tests.browser.screen import (
    Pane,
    choose_password,
    download,
    expect_trace,
    export,
    grey,
    press,
    retype,
    stage,
    submit,
)
from tests.servers import Site
from tests.support import record, shared, write_records
from tests.team import team

SCAN = "lidc-idri-0001"
RECORDS = [
    {
        **record("sound", SCAN, observation="A spiculated lesion lies in the left lung."),
        "extra": {"kept": [1.5, None]},
    },
    record("wrong-side", SCAN, observation="**Lungs:** a lesion of <40 mm in the right lung. Naïve."),
    record("hopeless", SCAN, answer="The lungs are clear."),
]


@pytest.fixture(params=["SQLite", "PostgreSQL and Redis"])
def empty_site(request, tmp_path):
    if request.param == "SQLite":
        with Site(tmp_path) as site:
            site.serve()
            yield site
    else:
        with team(tmp_path, shared("scans")) as site:
            yield site
    assert "Traceback" not in site.log.read_text()


def set_up(admin, records):
    admin.get_by_role("button", name="Import traces").click()
    admin.get_by_label("Files").set_input_files(records)
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_text("3 added, 0 unchanged, 0 superseded.")).to_be_visible()
    admin.get_by_role("button", name="Done").click()

    admin.get_by_role("button", name="Add scans").click()
    admin.get_by_label("Folder or file on the server").fill(str(shared(f"scans/{SCAN}")))
    admin.get_by_role("button", name="Add", exact=True).click()
    expect(admin.get_by_text("1 added, 0 updated, 0 unchanged.")).to_be_visible()
    admin.get_by_role("button", name="Done").click()

    admin.get_by_role("link", name="Add people").click()
    admin.get_by_role("button", name="Add a person").click()
    admin.get_by_label("Username").fill("reader")
    admin.get_by_role("button", name="Add and make a link").click()
    link = admin.get_by_label("One-time link").input_value()
    admin.get_by_role("button", name="Close").click()

    admin.get_by_role("link", name="Traces").click()
    admin.get_by_role("button", name="Make a batch of these").click()
    admin.get_by_role("textbox", name="Name").fill("Pilot")
    admin.get_by_role("combobox", name="Reviewers").click()
    admin.get_by_role("option", name="reader", exact=True).click()
    admin.get_by_role("textbox", name="Name").click()
    admin.get_by_role("radio", name="Trace by trace").check()
    admin.get_by_role("button", name="Create the batch").click()
    expect(admin.get_by_role("heading", name="Pilot")).to_be_visible()
    return link


def find_the_lesion(reader):
    axial = Pane(reader, "axial").loaded()
    axial.scroll_to(44)
    axial.hover(366, 316)
    expect(axial.value).to_have_text("99 HU")
    axial.hover(366, 511 - 316)
    expect(axial.value).to_have_text("−860 HU")
    box = axial.root.bounding_box()
    assert axial.at(366, 316)[0] > box["x"] + box["width"] / 2
    assert axial.sides() == ["R", "L", "A", "P"]
    drawn = axial.drawn()
    assert drawn[366, 316] == pytest.approx(grey(99), abs=12)
    assert drawn[366, 511 - 316] == pytest.approx(grey(-860), abs=12)
    return axial


def test_an_admin_assigns_a_radiologist_reviews_and_the_export_is_exactly_right(
    empty_site, new_page, tmp_path
):
    admin = new_page(empty_site)
    admin.goto(empty_site.printed(r"(http\S+/welcome#\S+)\n")[1])
    admin.get_by_label("Username").fill("owner")
    choose_password(admin)
    link = set_up(admin, write_records(tmp_path / "openended.json", RECORDS))

    reader = new_page(empty_site)
    reader.goto(link)
    choose_password(reader)
    reader.get_by_role("link", name="Start reading").click()
    axial = find_the_lesion(reader)

    press(reader, "a a a a")
    submit(reader)
    expect_trace(reader, "wrong-side")
    expect(axial.slice).to_have_text("44 / 133")
    press(reader, "a e")
    retype(reader, "Observation", "right", "left")
    press(reader, "Escape 3 x a a")
    expect(stage(reader, "Observation").locator("del")).to_have_text("right")
    expect(stage(reader, "Observation").locator("ins")).to_have_text("left")
    submit(reader)
    expect_trace(reader, "hopeless")
    press(reader, "a a a r 2")
    submit(reader)
    expect(reader.get_by_text("Finished. Thank you.")).to_be_visible()

    expect(admin.get_by_text("Rejected 1")).to_be_visible()
    edited = copy.deepcopy(RECORDS[1])
    edited["conversations"][1]["value"] = edited["conversations"][1]["value"].replace("right", "left")
    assert json.dumps(json.loads(download(admin, "Export verified traces"))) == json.dumps(
        [RECORDS[0], edited]
    )

    items = json.loads(export(admin, "Audit trail"))["items"]
    assert [(item["id"], item["state"]) for item in items] == [
        ("sound", "verified"),
        ("wrong-side", "verified"),
        ("hopeless", "rejected"),
    ]
    changes = [
        (verdict["stage"], verdict["verdict"], verdict["reasons"], verdict["significant"])
        for item in items
        for verdict in item["reviews"][0]["verdicts"]
        if verdict["verdict"] != "accept"
    ]
    assert changes == [
        ("observation", "edit", ["wrong_location"], True),
        ("answer", "reject", ["missed_finding"], False),
    ]
    first = items[0]["reviews"][0]
    assert (first["slices_seen"], first["without_scan"]) == (24, False)
    assert first["active_seconds"] > 0
