"""The demo has something on every screen, so it is where each is looked at."""

import json
import re
import signal
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.access import LAPTOP, faults_on
from tests.browser.screen import Pane, post, press, sign_in
from tests.findings.reading import findings_body
from tests.servers import Site, children_of, is_running, until
from tests.support import shared, write_nifti

# Each page of the admin's, and the dialogs that it opens.
PAGES = {
    "Batches": [],
    "Traces": ["Import traces", "Release"],
    "Findings": [],
    "Checks": ["Generate traces", "Import scores", "Add a rubric"],
    "Runs": ["Import a run"],
    "Scans": ["Add scans"],
    "People": ["Add a person", "Deactivate"],
    "Jobs": ["Result"],
    "Log": [],
    "Disputes": [],
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with Site(folder, DATABASE_URL=f"sqlite:///{folder}/real.sqlite3") as site:
        site.serve("demo", "--port", 0, "--scan", shared("scans/lidc-idri-0001"))
        site.printed("synthetic")
        yield site


class Visit:
    def __init__(self, demo, new_page, username):
        self.page, self.found = new_page(demo, viewport=LAPTOP), {}
        self.page.goto("/sign-in")
        self.look("Sign in")
        sign_in(
            self.page, username, re.search(rf"username: {username} +password: (\S+)", demo.log.read_text())[1]
        )
        self.page.wait_for_url(re.compile("/queue|/batches"))

    def get(self, path):
        return self.page.request.get(f"/api/v1/{path}").json()

    def look(self, name, *dialogs):
        self.page.get_by_role("main").wait_for()
        if faults := faults_on(self.page):
            self.found[name] = faults
        for dialog in dialogs:
            self.page.get_by_role("button", name=dialog, exact=True).first.click()
            expect(self.page.get_by_role("dialog")).to_be_visible()
            if faults := faults_on(self.page, "[role=dialog]"):
                self.found[dialog] = faults
            self.page.get_by_role("button", name="Close", exact=True).click()

    def follow(self, link, *dialogs):
        self.page.get_by_role("link", name=link, exact=True).first.click()
        self.page.get_by_role("heading", name=link, level=1).wait_for()
        self.look(link, *dialogs)

    def open(self, path, *dialogs):
        self.page.goto(path)
        self.look(path, *dialogs)


def test_the_admins_screens_pass_axe_on_a_laptop(demo, new_page):
    admin = Visit(demo, new_page, "admin")
    until(lambda: admin.get("scans/summary/")["statuses"] == {"ready": 4})
    states = next(one for one in admin.get("batches/")["results"] if "Simulated double" in one["name"])[
        "progress"
    ]["states"]
    assert all(states[state] for state in ("pending", "verified", "rejected", "disputed"))
    admin.follow("Simulated double read", "Settings", "Other exports", "Reassign")
    for name, dialogs in PAGES.items():
        admin.follow(name, *dialogs)
    admin.page.get_by_role("link", name="Settle", exact=True).first.click()
    Pane(admin.page, "axial").loaded()
    admin.look("A dispute")
    [listed] = admin.get("findings-disputes/")["results"]
    for path in (
        f"disputes/findings/{listed['id']}",
        f"findings-lists/{listed['id']}",
        "disputes/quick",
        "batches",
    ):
        admin.open(f"/{path}")
    admin.follow(listed["batch"], "See the lists")
    for path in ("batches/new", "items/35", "traces/1", "scans/1", "runs?dataset=toy-medrcube", "nowhere"):
        admin.open(f"/{path}")
    admin.open("/account", "Add a second factor")
    assert admin.found == {}


def test_an_author_downloads_a_paper_kit_and_a_release(demo, new_page):
    admin = Visit(demo, new_page, "admin")
    page = admin.page

    def downloaded(button):
        with page.expect_download(timeout=90_000) as download:
            page.get_by_role("button", name=button).click()
        return zipfile.ZipFile(download.value.path())

    [batch] = (one for one in admin.get("batches/")["results"] if one["name"] == "Simulated double read")
    page.get_by_role("link", name=batch["name"], exact=True).first.click()
    kit = downloaded("Paper kit")
    assert b"read by 2 readers" in kit.read("methods.txt") and "charts/flow.svg" in kit.namelist()
    page.goto(f"/traces?dataset={batch['dataset']}")
    page.get_by_role("button", name="Release", exact=True).click()
    page.get_by_label("Version").fill("3.1.0")
    page.get_by_placeholder("Your group").fill("A lab")
    expect(page.get_by_text("Its batches have 4 open disputes.")).to_be_visible()
    release = downloaded("Make the release")
    expect(page.get_by_role("cell", name="Release 3.1.0")).to_be_visible()
    assert json.loads(release.read("croissant.json"))["version"] == "3.1.0"
    statuses = [json.loads(line)["status"] for line in release.read("review/changes.jsonl").splitlines()]
    [dataset] = (one for one in admin.get("datasets/") if one["name"] == batch["dataset"])
    assert len(statuses) == dataset["records"] and {"verified", "removed", "unread"} <= set(statuses)


def test_the_readers_screens_pass_axe_on_a_laptop(demo, new_page):
    reader = Visit(demo, new_page, "reader-1")
    reader.look("Queue")
    batches = reader.get("queue/")
    assert sum(batch["ready"] for batch in batches) > 25
    reader.page.keyboard.press("Enter")
    reader.page.wait_for_url(re.compile("/read/findings/"))
    Pane(reader.page, "axial").loaded()
    for name, keys in {
        "Findings": "",
        "Correcting": "e",
        "Misread": "Escape x",
        "Adding": "Escape q",
    }.items():
        press(reader.page, keys)
        reader.look(name)
    for batch in reversed(batches):
        if (listed := post(reader.page, "findings-reviews/next/", {"batch": batch["id"]})).status == 200:
            denied = {listed.json()["findings"][0]["key"]: "not_there"}
            body = findings_body(listed.json(), denied)
            assert post(reader.page, f"findings-reviews/{listed.json()['id']}/submit/", body).ok
        assignment = post(reader.page, "assignments/next/", {"batch": batch["id"]})
        if assignment.status == 200:
            reader.open(f"/read/{assignment.json()['id']}")
    Pane(reader.page, "axial").loaded()
    for name, keys in {
        "Editing": "a e x",
        "A reason": "Escape",
        "Rejected": "3 r 1",
        "The keys": "?",
    }.items():
        press(reader.page, keys)
        reader.look(name)
    assert reader.found == {}


def test_a_page_whose_server_fails_says_so_and_can_try_again(demo, new_page):
    admin = Visit(demo, new_page, "admin")
    # A 4xx error is shown at once, where a 5xx is first retried for over a second.
    page, failure = admin.page, {"status": 429, "json": {"detail": "Out of order.", "code": "unavailable"}}
    page.route(re.compile("/api/v1/(?!session)"), lambda route: route.fulfill(**failure))
    for name in ["Queue", *PAGES]:
        page.get_by_role("link", name=name, exact=True).first.click()
        expect(page.get_by_role("heading", level=1)).to_contain_text(re.compile(name, re.I))
        expect(page.get_by_text("Out of order.").first).to_be_visible()
    failure["status"] = 503
    page.get_by_role("link", name="Log", exact=True).click()
    page.get_by_role("heading", name="Log", level=1).wait_for()
    again = page.get_by_role("button", name="Try again")
    expect(again).to_be_enabled()
    assert faults_on(page) == []
    page.unroute_all()
    again.click()
    expect(page.get_by_role("cell", name="Signed in").first).to_be_visible()


def test_it_keeps_apart_from_real_work_and_ctrl_c_stops_all_of_it(demo):
    children = children_of(demo.server.pid)
    assert len(demo.started("worker --queue")) == 2
    demo.server.send_signal(signal.SIGINT)
    assert demo.server.wait(60) == 0
    until(lambda: not any(map(is_running, children)))
    assert [path.name for path in demo.home.iterdir()] == ["demo"]
    assert not (demo.folder / "real.sqlite3").exists()
    assert "Traceback" not in demo.log.read_text()
    other = write_nifti(demo.folder / "other.nii.gz")
    assert "is not LIDC-IDRI-0001" in demo.run("demo", "--port", 0, "--scan", other, status=1).stderr
