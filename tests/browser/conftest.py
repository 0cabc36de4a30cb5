import itertools
import re
from dataclasses import dataclass

import pytest

from tests.browser import chromium
from tests.browser.screen import PATIENCE_MS, post
from tests.servers import PASSWORD, Site
from tests.support import ROOT, record, write_nifti

_numbers = itertools.count(1)


# Not for the whole session: while Playwright runs, Django refuses queries from this thread.
@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as browser:
        yield browser


@pytest.fixture
def new_page(browser, request):
    """Each page is in a browser of its own. An uncaught error or a request to elsewhere fails the test."""
    contexts, faults = [], []

    def open_page(site, **options):
        context = browser.new_context(
            **{"base_url": site.url, "viewport": {"width": 1920, "height": 1080}, **options}
        )
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on(
            "console", lambda said: "Content Security Policy" in said.text and faults.append(said.text)
        )
        context.on(
            "request", lambda sent: sent.url.startswith((site.url, "data:")) or faults.append(sent.url)
        )
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)
        return context.new_page()

    before = request.session.testsfailed
    yield open_page
    for number, context in enumerate(contexts):
        if request.session.testsfailed > before and context.pages:
            context.pages[0].screenshot(path=ROOT / "test-results" / f"{request.node.name}-{number}.png")
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server, with its workers, for the tests that need no empty one."""
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.admin = site.person("owner", "admin")
        site.serve()
        yield site
    assert "Traceback" not in site.log.read_text()


@pytest.fixture(scope="session")
def usual_dataset(site, tmp_path_factory):
    """Three traces about a small scan. Tests make batches of it, and must not change it."""
    study = Study(site, tmp_path_factory.mktemp("usual"), None, "usual")
    scan = study.scan()
    study.load([record(f"t{number}", scan) for number in (1, 2, 3)])
    return study.name


@dataclass
class Study:
    """A new batch and signed-in reader on the shared site, with a dataset of their own if they need one."""

    site: Site
    folder: object
    new_page: object
    name: str
    usual_dataset: str = ""

    def scan(self, values=None, name="1", **options):
        path = write_nifti(self.folder / f"{self.name}_{name}.nii.gz", values, **options)
        return self.add(path)

    def add(self, path, **options):
        self.site.admin.finished(self.site.admin.post("scans/add/", {"path": str(path), **options}))
        return path.name

    def person(self, role="reviewer", **options):
        """A blank page on which someone new is signed in. Using the API saves loading the UI twice."""
        self.reader = f"person-{next(_numbers)}"
        link = self.site.admin.post("people/", {"username": self.reader, "role": role})["link"]
        page = self.new_page(self.site, **options)
        page.request.get("/api/v1/session/")
        assert post(page, "invitations/accept/", {"secret": link.partition("#")[2], "password": PASSWORD}).ok
        return page

    def load(self, records):
        self.site.admin.finished(self.site.admin.upload(self.name, records))

    def assign(self, records=None, dataset=None, **options):
        """A batch of these records, or else of a dataset that is already there."""
        if records is not None:
            self.load(records)
            dataset = self.name
        chosen = {"dataset": dataset or self.usual_dataset}
        body = {"name": self.name, "filter": chosen, "reviewers": [self.reader], **options}
        self.batch = self.site.admin.post("batches/", body)["id"]

    def read(self, records=None, page_options=None, **options):
        """The reading screen, for a new reader with a new batch."""
        page = self.person(**(page_options or {}))
        self.assign(records, **options)
        page.goto("/read")
        page.wait_for_url(re.compile(r"/read/(findings/)?\d+"))
        page.get_by_role("main").wait_for()
        return page

    def change(self, **options):
        self.site.admin.request("PATCH", f"batches/{self.batch}/", options)

    def items(self):
        return {item["id"]: item for item in self.site.admin.export(self.batch, "audit")["items"]}


@pytest.fixture
def study(site, tmp_path, new_page, usual_dataset):
    return Study(site, tmp_path, new_page, f"study_{next(_numbers)}", usual_dataset)
