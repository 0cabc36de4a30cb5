import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks import niivue
from benchmarks.results import Result
from benchmarks.scans import Scans, Study, study
from benchmarks.slow_link import slow_link
from tests.browser import chromium
from tests.browser.screen import Pane, press
from tests.servers import children_of

PLANES = ("axial", "coronal", "sagittal")


def from_queue(running: Study, browser: Browser, url: str = "") -> tuple[Page, float]:
    page = running.page(browser, url)
    page.goto("/queue", wait_until="networkidle")
    return page, page.evaluate("probes.start()")


def _first_pictures(running: Study, browser: Browser, url: str = "") -> tuple[float, float]:
    """Medians, in seconds: from the queue's button, and from a link with nothing in the browser's cache."""
    queued, from_link = [], []
    for _ in range(5):
        page, taken = from_queue(running, browser, url)
        page.close()
        queued.append(taken)
        page = running.page(browser, url)
        page.goto("/read", wait_until="commit")
        from_link.append(page.evaluate("probes.sinceNavigation()"))
        page.close()
    return median(queued) / 1000, median(from_link) / 1000


def first_picture(scans: Scans) -> Iterator[Result]:
    with study(scans, [scans.file(512, 300)]) as running, chromium.launched() as browser:
        ours, cold = _first_pictures(running, browser)
    baseline = niivue.first_picture_ms(scans.file(512, 300)) / 1000
    yield Result("First picture of a prepared scan", ours, "s", at_most=0.5)
    yield Result("The same from a link, loading the whole UI too", cold, "s")
    yield Result(f"Baseline: NiiVue {niivue.VERSION}", baseline, "s")
    yield Result("First picture, against the baseline", baseline / ours, "× sooner", at_least=20)


def frame_rates(scans: Scans) -> Iterator[Result]:
    with study(scans, [scans.file(512, 300)]) as running, chromium.launched() as browser:
        page, _ = from_queue(running, browser)
        for plane in PLANES:
            pane, target = Pane(page, plane).loaded(), 55 if plane == "axial" else 45
            pane.hover(256, 256)
            yield Result(
                f"Scrolling, {plane}", page.evaluate("probes.rate('scroll')"), "fps", at_least=target
            )
            page.mouse.down()
            yield Result(
                f"Window drag, {plane}", page.evaluate("probes.rate('window')"), "fps", at_least=target
            )
            page.mouse.up()
            press(page, "2 v")
        press(page, "t")
        yield Result("Scrolling a 10 mm axial MIP", page.evaluate("probes.rate('scroll')"), "fps")


def next_trace(scans: Scans) -> Iterator[Result]:
    with study(scans, [scans.file(512, 300)], traces_each=25) as running, chromium.launched() as browser:
        page, _ = from_queue(running, browser)
        Pane(page, "axial").loaded()
        taken = [page.evaluate("probes.submit(false)") for _ in range(24)]
    yield Result("Submit to the next trace on the same scan", median(taken), "ms", at_most=100)


def next_scan(scans: Scans) -> Iterator[Result]:
    with study(scans, [scans.file(512, 300)] * 6) as running, chromium.launched() as browser:
        page, taken = from_queue(running, browser)[0], []
        for _ in range(5):
            page.get_by_text("Next scan ready").wait_for()
            page.wait_for_timeout(2500)
            taken.append(page.evaluate("probes.submit(true)") + page.evaluate("probes.untilWhole()"))
    yield Result("Submit to the whole of the next scan", median(taken) / 1000, "s")


def browser_processes() -> list[int]:
    return [pid for pid, command in children_of(os.getpid()).items() if "chrom" in command.split()[0].lower()]


def browser_megabytes() -> float:
    """Every Chromium process, with shared pages counted once."""
    total = 0
    for pid in browser_processes():
        with suppress(OSError, IndexError):
            total += int(re.findall(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)[0])
    return total * 1024 / 1e6


def read_through(page: Page, scans: int) -> tuple[list[float], list[float]]:
    """For each scan, the most memory seen while it loaded; and the time to the next one's first picture."""
    memory, taken = [], []
    for number in range(scans):
        samples = [browser_megabytes()]
        while page.locator(".pane-note").count():
            samples.append(browser_megabytes())
        if number + 1 < scans:
            page.get_by_text("Next scan ready").wait_for()
        page.wait_for_timeout(2500)
        memory.append(max(*samples, browser_megabytes()))
        if number + 1 < scans:
            taken.append(page.evaluate("probes.submit(true)"))
    return memory, taken


def thirty_scans(scans: Scans) -> Iterator[Result]:
    with study(scans, [scans.file(512, 300)] * 31) as running, chromium.launched() as browser:
        memory, taken = read_through(from_queue(running, browser)[0], 31)
    early, late = median(memory[2:9]), median(memory[23:30])
    yield Result("Submit to the first picture of the next scan", median(taken), "ms", at_most=300)
    yield Result("Browser memory, scans 3 to 9 of 30 in a row", early, "MB")
    yield Result("Browser memory, scans 24 to 30", late, "MB", at_most=round(1.1 * early))


def largest_scans(scans: Scans) -> Iterator[Result]:
    files = [scans.file(1024, 404), scans.file(512, 1617), scans.file(1024, 404)]
    with study(scans, files) as running, chromium.launched() as browser:
        memory, _ = read_through(from_queue(running, browser)[0], len(files))
    yield Result("Browser memory, 1024×1024×404 and 512×512×1617 in a row", max(memory), "MB", at_most=1500)


def slow_network(scans: Scans) -> Iterator[Result]:
    with (
        study(scans, [scans.file(512, 300)]) as running,
        slow_link(running.site.url, 20e6) as url,
        chromium.launched() as browser,
    ):
        ours, cold = _first_pictures(running, browser, url)
        page, _ = from_queue(running, browser, url)
        page.get_by_text(re.compile("Incomplete: [3-9][0-9]%")).first.wait_for()
        rate = page.evaluate("probes.rate('scroll')")
    yield Result("First picture at 20 Mbit/s", ours, "s", at_most=2)
    yield Result("The same from a link, loading the whole UI too", cold, "s")
    yield Result("Scrolling what has arrived, while the rest loads", rate, "fps")
