"""Nothing is cut off or covered, on the screens that readers have."""

import itertools

from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_trace, press, submit
from tests.support import record, submission

SCREENS = [(1920, 1080), (1366, 768), (1024, 768), (820, 1180), (820, 620)]
PARTS = ".top-bar > *, .toolbar > *, .corner, .side, .mark-label, .trace-nav > *, .panel-footer button"
# Each part that shows, and whether its text or the part itself spills out of what holds it.
MEASURE = """parts => parts.filter((part) => part.offsetWidth && part.textContent.trim()).map((part) => {
    const box = part.getBoundingClientRect();
    const holder = part.closest(".pane, .viewer, .panel, .top-bar").getBoundingClientRect();
    const spills = box.left < holder.left - 1 || box.right > Math.min(holder.right, innerWidth) + 1 ||
        box.top < holder.top - 1 || box.bottom > Math.min(holder.bottom, innerHeight) + 1;
    return [part.textContent, spills, box.left, box.top, box.right, box.bottom];
})"""


def faults(page):
    parts = page.locator(PARTS).evaluate_all(MEASURE)
    found = [f"{text} spills" for text, spills, *_ in parts if spills]
    for (text, _, *one), (under, _, *other) in itertools.combinations(parts, 2):
        if all(min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis]) > 1 for axis in (0, 1)):
            found.append(f"{text} covers {under}")
    return found


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame); }")


def rows_of_squares(page):
    return page.locator(".trace-nav [data-mark]").evaluate_all(
        "squares => new Set(squares.map((one) => one.offsetTop)).size"
    )


def test_the_reading_and_dispute_screens_fit_with_their_labels_and_25_squares(study):
    scan, other = study.scan(), study.site.admin.invite(f"{study.name}-other")
    page = study.person()
    records = [record(f"t{number}", scan) for number in range(25)] + [record("later", study.scan(name="2"))]
    study.assign(records, reviewers=[study.reader, other.username], readers=2, guidelines="Take care.")
    page.goto("/read")
    axial = Pane(page, "axial", (40, 48)).loaded()
    press(page, "a r 3 a a")
    submit(page)
    expect_trace(page, "t1")
    for key, start, end in [("m", (20, 10), (20, 20)), ("o", (20, 17), (20, 20)), ("o", (20, 45), (20, 47))]:
        press(page, key)
        axial.drag(start, end)
    press(page, "o")
    Pane(page, "coronal", (12, 48), (2.5, 0.8)).drag((6, 24), (6, 30))
    expect(page.locator(".mark-label:visible")).to_have_count(4)
    for screen in SCREENS:
        resize(page, *screen)
        assert (screen, faults(page), rows_of_squares(page)) == (screen, [], 1)
        expect(page.locator(".mark-label:visible")).to_have_count(4)

    theirs = other.post("assignments/next/")
    other.post(f"assignments/{theirs['id']}/submit/", submission(theirs))
    judge = study.person("adjudicator")
    judge.goto("/disputes")
    judge.get_by_role("row", name=scan).get_by_role("link").click()
    Pane(judge, "axial").loaded()
    for screen in SCREENS:
        resize(judge, *screen)
        assert (screen, faults(judge)) == (screen, [])


def test_the_square_of_the_open_trace_is_in_view_among_hundreds(study):
    scan = study.scan()
    page = study.read([record(f"t{number}", scan) for number in range(200)])
    for screen in SCREENS[0], SCREENS[-1]:
        resize(page, *screen)
        assert page.locator(".trace-nav").bounding_box()["height"] < 50
    page.locator(".trace-nav [data-mark]").last.click()
    expect_trace(page, "t199")
    expect(page.locator(".trace-nav [aria-current=true]")).to_be_in_viewport(ratio=0.9)
