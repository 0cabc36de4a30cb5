"""Reading findings first in a scripted browser: the keys that it takes, and how soon each is answered."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Any

from playwright.sync_api import Page

from benchmarks import paraphrased
from benchmarks.planted import record_of
from benchmarks.results import Result
from benchmarks.scans import Scans, Study
from tests.browser import chromium
from tests.browser.screen import Pane, expect_trace, submit
from tests.servers import Site

_DENIAL = "There is no pleural effusion."
# One false effusion, in 21 stages of 8 traces: its observation, and perhaps its reasoning and its answer.
_FALSE = [
    (
        "A little fluid has collected in the right pleural space.",
        "So little fluid needs no drain.",
        "There is also a small right effusion.",
    ),
    (
        "Small right pleural effusion.",
        "The effusion is probably reactive.",
        "A small right pleural effusion is present.",
    ),
    ("A thin layer of fluid lies behind the right lung.", "The pleural fluid may add to the symptoms.", ""),
    ("Minimal effusion is observed in the right hemithorax.", "", "Minimal right effusion accompanies this."),
    (
        "I can see a shallow effusion on the right.",
        "I doubt that the effusion matters much.",
        "I also noted fluid in the right pleural space.",
    ),
    (
        "The right pleural space holds a small amount of fluid.",
        "The right effusion is too small to sample.",
        "Incidental small right effusion.",
    ),
    ("Trace R effusion.", "The effusion is nonspecific.", ""),
    (
        "Some fluid has gathered around the right lung.",
        "That fluid should be followed.",
        "A little fluid lies around the right lung.",
    ),
]
_STAGES = ("observation", "reason", "answer")


class _Reader:
    """Counts each key and typed character. Selecting a sentence with the mouse counts as one."""

    def __init__(self, page: Page) -> None:
        self.page, self.keys = page, 0

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.keys += len(keys)

    def submit(self) -> None:
        before, self.keys = self.page.url, self.keys + 1
        submit(self.page)
        asked = self.page.get_by_role("button", name="Submit anyway")
        while self.page.url == before and not asked.count():
            self.page.wait_for_timeout(20)
        if self.page.url == before:
            self.press("Control+Shift+Enter")

    def answer_list(self) -> None:
        current = self.page.locator(".answer-row[aria-current=true]")
        while self.page.locator(".answer-row:not([data-answer])").count():
            false = re.match("(Pleural )?effusion", current.get_attribute("aria-label") or "", re.I)
            together = self.page.get_by_role("button", name=re.compile("^Confirm .* normal row")).count()
            self.press(
                "r"
                if false
                else "f"
                if current.get_attribute("data-status") == "absent" and together
                else "a"
            )
        self.press("Control+Enter")

    def with_findings(self, false: dict[str, str]) -> None:
        """Takes the proposed corrections, strikes what is only marked, and edits what was not noticed."""
        for at, stage in enumerate(("task", *_STAGES)):
            card = self.page.locator(f'[data-stage="{at}"]')
            if stage in false and card.get_by_role("button", name=re.compile("^Take th")).count():
                self.press("Shift+Y")
                continue
            elif stage in false and card.locator(".conflict").first.filter(has_text=false[stage]).count():
                self.press("z")
            elif stage in false:
                self.edit(stage, false[stage])
                continue
            self.press("a")

    def alone(self, false: dict[str, str]) -> None:
        for stage in ("task", *_STAGES):
            if stage in false:
                self.edit(stage, false[stage])
            else:
                self.press("a")

    def edit(self, stage: str, sentence: str) -> None:
        self.press("e")
        self.page.locator(".editor textarea").evaluate(
            "(field, length) => field.setSelectionRange(field.value.length - length, field.value.length)",
            len(sentence),
        )
        self.keys += 1
        self.press(*(_DENIAL if stage == "observation" else ["Backspace"]), "Escape", "1")


@contextmanager
def _reading(scans: Scans, each: list[list[dict[str, Any]]], read: str) -> Iterator[tuple[Study, Page]]:
    with Site(Path(mkdtemp(dir=scans.folder))) as site, chromium.launched() as browser:
        site.serve()
        study = Study(site)
        study.assign(
            [scans.file(512, 300)] * len(each),
            lambda number, name: [
                record_of(one, f"{number}.{at}", name) for at, one in enumerate(each[number])
            ],
            read=read,
        )
        yield study, study.page(browser)


def keys_to_clear(scans: Scans) -> Iterator[Result]:
    traces = next(one for one in paraphrased.read_set("held_out") if "No pleural effusion." in one["absent"])[
        "traces"
    ]
    silent = sorted(
        range(len(traces)), key=lambda at: bool(re.search("effusion|fluid|pleura", str(traces[at]), re.I))
    )
    planted = {
        at: {stage: one for stage, one in zip(_STAGES, own, strict=True) if one}
        for at, own in zip(silent, _FALSE, strict=False)
    }
    spoiled = [
        one | {stage: f"{one[stage].strip()}\n{more}" for stage, more in planted.get(at, {}).items()}
        for at, one in enumerate(traces)
    ]
    keys = {}
    for read in ("traces", "findings-first", "findings-only"):
        with _reading(scans, [spoiled], read) as (study, page):
            reader = _Reader(page)
            page.goto("/read")
            Pane(page, "axial").loaded()
            if read != "traces":
                reader.answer_list()
                page.wait_for_url(re.compile(r"/read/\d+"))
            while "/read/" in page.url:
                name = page.locator("[data-trace]").get_attribute("data-trace") or ""
                if false := planted.get(int(name.partition(".")[2])):
                    (reader.alone if read == "traces" else reader.with_findings)(false)
                else:
                    while page.locator(".submit").is_disabled():
                        reader.press("a" if page.locator(".conflict").count() else "f")
                reader.submit()
                page.locator(f'[data-trace="{name}"]').wait_for(state="detached")
            exported = str(study.admin.export(1, "source"))
            assert not [one for own in _FALSE for one in own if one and one in exported]
            keys[read] = reader.keys
        yield Result(
            f"Keys and characters to clear a false finding from 8 of 25 traces, read {read}", keys[read], ""
        )
    for read in ("findings-first", "findings-only"):
        yield Result(
            f"The same for {read}, against trace by trace", 100 * keys[read] / keys["traces"], "%", at_most=25
        )


def findings_speed(scans: Scans) -> Iterator[Result]:
    each = [one["traces"] for one in paraphrased.read_set("held_out")]
    lists, rows, traces = [], [], []
    with _reading(scans, each, "findings-first") as (study, page):
        for number in range(len(each)):
            page.goto("/queue", wait_until="networkidle")
            page.wait_for_timeout(3000)
            lists.append(page.evaluate("probes.openList()"))
            Pane(page, "axial").loaded()
            rows += [page.evaluate("probes.nextRow()") for _ in range(8)]
            _Reader(page).answer_list()
            expect_trace(page, f"{number}.0")
            while len(traces) < 3 * (number + 1) and not page.locator(".conflict").count():
                traces.append(page.evaluate("probes.submit(false)"))
            for item in study.admin.get("items/?batch=1&state=pending")["results"]:
                if item["source_id"].startswith(f"{number}."):
                    study.admin.post(f"items/{item['id']}/exclude/", {"reason": "Timed."})
    yield Result(
        "From the queue to a list of findings that nobody has opened", median(lists), "ms", at_most=300
    )
    yield Result("From a key to the next row", median(rows), "ms", at_most=100)
    yield Result("From a submit to the next trace, held to the findings", median(traces), "ms", at_most=100)
