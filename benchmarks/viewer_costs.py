"""What the viewer costs, beside an earlier version. They take turns, since a machine's speed drifts."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.measuring import processor_seconds
from benchmarks.results import Result
from benchmarks.scans import Scans, Study, study
from benchmarks.slow_link import slow_link
from benchmarks.viewing import browser_megabytes, browser_processes, from_queue, read_through
from tests.browser import chromium
from tests.browser.screen import Pane, press
from tests.support import ROOT

_TURNS = 5


def _work_a_frame(page: Page, kind: str) -> float:
    """Milliseconds of processor time, in all the browser's processes, for each new picture."""
    browser = min(browser_processes())
    before = processor_seconds(browser)
    frames = 3 * page.evaluate(f"probes.rate('{kind}')")
    return float(1000 * (processor_seconds(browser) - before) / frames)


def _times(running: Study, browser: Browser) -> Iterator[tuple[str, float]]:
    with slow_link(running.site.url, 20e6) as slow:
        for name, url in (
            ("First picture from a link", ""),
            ("First picture from a link at 20 Mbit/s", slow),
        ):
            page = running.page(browser, url)
            page.goto("/read", wait_until="commit")
            yield name, page.evaluate("probes.sinceNavigation()")
            page.close()
    page, _ = from_queue(running, browser)
    Pane(page, "axial").loaded().hover(256, 256)
    yield "Work for a frame of scrolling", _work_a_frame(page, "scroll")
    page.mouse.down()
    yield "Work for a frame of a window drag", _work_a_frame(page, "window")
    page.mouse.up()
    press(page, "2 t")
    yield "Work for a frame of a 10 mm MIP", _work_a_frame(page, "scroll")
    page.close()


def viewer_times(scans: Scans, earlier: Path | None = None) -> Iterator[Result]:
    found: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        sites = {
            checkout: stack.enter_context(study(scans, [scans.file(512, 300)], checkout=checkout))
            for checkout in filter(None, (ROOT, earlier))
        }
        browser = stack.enter_context(chromium.launched())
        for checkout, running in [*sites.items()] * _TURNS:
            for name, taken in _times(running, browser):
                found[name][checkout].append(taken)
    for name, times in found.items():
        yield Result(name, median(times[ROOT]), "ms")
        if earlier:
            share = median(ours / theirs for ours, theirs in zip(times[ROOT], times[earlier], strict=True))
            yield Result("The same, against the earlier version", share, "×", at_most=0.5)


def viewer_memory(scans: Scans, earlier: Path | None = None) -> Iterator[Result]:
    for checkout in filter(None, (ROOT, earlier)):
        with (
            study(scans, [scans.file(512, 300)] * 7, checkout=checkout) as running,
            chromium.launched() as browser,
        ):
            page = running.page(browser)
            page.goto("/queue", wait_until="networkidle")
            queue = browser_megabytes()
            page.evaluate("probes.start()")
            above = median(read_through(page, 7)[0][2:6]) - queue
        if checkout == ROOT:
            yield Result("Browser memory above the queue page", above, "MB", at_most=350)
        else:
            yield Result("The same in the earlier version", above, "MB")
