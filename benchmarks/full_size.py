"""A release of CORTEX's size through the API, from import to export."""

import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Any

import requests

from benchmarks import label_studio
from benchmarks.measuring import peak_memory, timed, watched
from benchmarks.release import SCANS, scan_name, write_release
from benchmarks.results import Result
from benchmarks.scans import Scans, command_in
from tests.servers import Person, Site
from tests.services import postgres, redis
from tests.support import ROOT, submission, write_nifti

READS = 200
_LONG = 3600
_PAGES = (
    *("batches/", "batches/1/", "batches/1/figures/", "batches/1/estimate/", "batches/1/machines/"),
    *("batches/1/needed-scans/", "batches/plan/?dataset=d&margin=0.02", "items/?batch=1&page=1000"),
    *(
        "items/?batch=1&state=disputed",
        "items/?batch=1&behind=substantive",
        "items/?batch=1&behind=differ:answer",
    ),
    *(
        "items/?batch=1&behind=stage:task:accept",
        "items/5000/",
        "disputes/",
        "datasets/",
        "records/?page=1000",
    ),
    *("records/?search=pneumothorax", "records/?search=nowhere+to+be+found", "records/?flag=any"),
    *(
        "records/?flag=low_score&has_scan=true",
        "records/5000/",
        "scoring/summary/?dataset=d",
        "scans/?page=50",
    ),
    *("scans/?search=valid_12", "scans/summary/", "people/", "jobs/", "events/", "exports/?batch=1"),
)


@dataclass
class Release:
    """A running site, to be taken through its steps in order. `found` gathers seconds and MiB."""

    site: Site
    admin: Person
    files: list[Path]
    times: int
    checkout: Path
    found: dict[str, float] = field(default_factory=dict)

    def upload(self, dataset: str) -> dict[str, Any]:
        with ExitStack() as stack:
            files = [("files", stack.enter_context(file.open("rb"))) for file in self.files]
            return self.admin.post("imports/", data={"dataset": dataset}, files=files)

    def load(self) -> None:
        self._memory()
        self.found["import"], _ = timed(lambda: self.admin.finished(self.upload("d"), _LONG))
        self.found["import memory"] = self._memory()
        # The rule checks follow an import, and have a benchmark of their own.
        for job in self.admin.get("jobs/?kind=check_traces")["results"]:
            self.admin.post(f"jobs/{job['id']}/stop/")

    def assign(self, readers: int, scan: Path | None = None) -> list[Person]:
        folder = self.site.folder / "scans"
        folder.mkdir()
        scan = scan or write_nifti(self.site.folder / "small.nii.gz")
        for number in range(SCANS * self.times):
            (folder / scan_name(number, self.times)).hardlink_to(scan)
        self.admin.finished(self.admin.post("scans/add/", {"path": str(folder)}), _LONG)
        people = [self.admin.invite(f"reader-{number}") for number in range(readers)]
        for person in people:
            person.connection = requests.Session()
            person.connection.trust_env = False
        plan = {"name": "b", "filter": {"dataset": "d"}, "reviewers": [one.username for one in people]}
        plan |= {"double_share": 0.2, "order": "random", "seed": 1}
        self.found["preview"], _ = timed(lambda: self.admin.post("batches/preview/", plan))
        self.found["batch"], _ = timed(lambda: self.admin.post("batches/", plan))
        return people

    def submit_meanwhile(self, reader: Person) -> None:
        """While a second batch of everything is made. It is for someone else, and is then deleted."""
        plan = {"name": "later", "filter": {"dataset": "d"}, "reviewers": ["admin"]}
        with ThreadPoolExecutor() as threads:
            making, waits = threads.submit(self.admin.post, "batches/", plan), []
            while not making.done():
                waits.append(read_one(reader)[1])
        self.found["wait"] = max(waits)
        self.admin.request("DELETE", f"batches/{making.result()['id']}/")

    def read(self, reader: Person) -> None:
        nexts, submits = zip(*(read_one(reader) for _ in range(READS)), strict=True)
        self.found |= {"next": median(nexts), "submit": median(submits)}

    def review_the_rest(self) -> None:
        environment = self.site.environment | {"DJANGO_SETTINGS_MODULE": "cortex_review.site.settings"}
        command = [self.site.command.with_name("python"), "-m", "benchmarks.reviewed"]
        subprocess.run(command, env=environment, cwd=self.checkout, check=True)
        # Or the memory that making the batch took would be put down to the export.
        self.site.server.terminate()
        self.site.server.wait()
        self.site.serve()

    def export(self, format: str) -> None:
        def download() -> None:
            export = self.admin.post("exports/", {"batch": 1, "format": format})
            self.admin.finished(export["job"], _LONG)
            for _ in self.admin.request("GET", f"exports/{export['id']}/file/", stream=True).iter_content(
                1 << 20
            ):
                pass

        self._memory()
        self.found[format], _ = timed(download)
        self.found[f"{format} memory"] = self._memory()

    def pages(self, where: str) -> Iterator[Result]:
        times = {
            path: median(timed(lambda path=path: self.admin.get(path))[0] for _ in range(3))
            for path in _PAGES
        }
        for path in sorted(times, key=times.__getitem__, reverse=True):
            if times[path] > 0.25 or times[path] == max(times.values()):
                yield Result(f"`{path}`, {where}", times[path], "s", at_most=1)
        yield Result(f"Preview of a batch of everything, {where}", self.found["preview"], "s")
        yield Result(f"Making that batch, {where}", self.found["batch"], "s")

    def _memory(self) -> float:
        return peak_memory(self.site.server.pid)


def read_one(reader: Person) -> tuple[float, float]:
    """The seconds that `next` and then `submit` took."""
    waited, assignment = timed(lambda: reader.post("assignments/next/"))
    body = submission(assignment)
    return waited, timed(lambda: reader.post(f"assignments/{assignment['id']}/submit/", body))[0]


@contextmanager
def release(scans: Scans, team: bool, times: int = 1, checkout: Path = ROOT) -> Iterator[Release]:
    files = sorted(write_release(scans.folder / f"release-{times}", times).glob("data/*"))
    with ExitStack() as stack:
        services = {"DATABASE_URL": postgres, "REDIS_URL": redis} if team else {}
        urls = {name: stack.enter_context(service()).url for name, service in services.items()}
        site = stack.enter_context(Site(Path(mkdtemp(dir=scans.folder)), command_in(checkout), **urls))
        admin = site.person("admin", "admin")
        site.serve()
        yield Release(site, admin, files, times, checkout)


def _walk(whole: Release, meanwhile: bool = False) -> dict[str, float]:
    whole.load()
    whole.read(reader := whole.assign(10)[0])
    if meanwhile:
        whole.submit_meanwhile(reader)
    whole.review_the_rest()
    whole.export("source")
    return whole.found


def _rows(found: dict[str, float], where: str, memory: float | None = 250) -> Iterator[Result]:
    yield Result(f"Import, {where}", found["import"], "s")
    yield Result(f"Import's memory, {where}", found["import memory"], "MiB", at_most=memory)
    yield Result(f"Next trace, {where}", 1000 * found["next"], "ms")
    yield Result(f"Submit, {where}", 1000 * found["submit"], "ms")
    yield Result(f"Export, {where}", found["source"], "s")
    yield Result(f"Export's memory, {where}", found["source memory"], "MiB", at_most=memory)


def full_size(scans: Scans, peer: Path | None = None, earlier: Path | None = None) -> Iterator[Result]:
    with release(scans, team=False) as whole:
        yield from _rows(ours := _walk(whole, meanwhile=True), "SQLite")
        yield Result("The longest submit while a batch of everything is made", ours["wait"], "s", at_most=0.5)
        yield from whole.pages("SQLite")
        whole.export("release")
        yield Result("Release", ours["release"], "s")
        yield Result("Release, against the source export", ours["release"] / ours["source"], "×", at_most=2)
        yield Result("Release's memory", ours["release memory"], "MiB", at_most=250)
        whole.export("audit")
        yield Result("Audit export, with every verdict", ours["audit"], "s")
        yield Result("Audit export's memory", ours["audit memory"], "MiB", at_most=250)
    if earlier:
        with release(scans, team=False, checkout=earlier) as before:
            _walk(before)
            before.export("audit")
        share = ours["audit"] / before.found["audit"]
        yield Result("Audit export, against the earlier version's", share, "×", at_most=0.5)
    with Site(Path(mkdtemp(dir=scans.folder))) as site:
        site.person("admin", "admin")
        ours["command"], memory = timed(
            lambda: watched(site.start("import_traces", *whole.files, "--dataset", "d"))
        )
    yield Result("`import_traces`, SQLite", ours["command"], "s")
    yield Result("Its memory, in all its processes", memory, "MiB", at_most=250)
    if peer:
        theirs = label_studio.measure(peer, whole.files, Path(mkdtemp(dir=scans.folder)), READS)
        yield from _rows(theirs, "Label Studio", None)
        yield Result(
            "`import_traces`, against Label Studio",
            theirs["import"] / ours["command"],
            "× faster",
            at_least=3,
        )
        for name, key, least in (
            ("Import by upload", "import", None),
            ("Next trace", "next", 15),
            ("Submit", "submit", 8),
            ("Export", "source", 20),
        ):
            yield Result(f"{name}, against Label Studio", theirs[key] / ours[key], "× faster", at_least=least)
        yield Result("Audit export, against Label Studio's", theirs["source"] / ours["audit"], "× faster")


def on_postgresql(scans: Scans) -> Iterator[Result]:
    with release(scans, team=True) as whole:
        yield from _rows(once := _walk(whole), "PostgreSQL")
        yield from whole.pages("PostgreSQL")
    with release(scans, team=True, times=10) as whole:
        yield from _rows(tenfold := _walk(whole), "ten times the records")
        yield Result("Making a batch of them all", tenfold["batch"], "s")
    for name, key, most in (
        ("Import", "import", 12),
        ("Making a batch", "batch", 11),
        ("Export", "source", 11),
        ("Next trace", "next", 2),
        ("Submit", "submit", 2),
    ):
        yield Result(f"{name}, at ten times against once", tenfold[key] / once[key], "×", at_most=most)
