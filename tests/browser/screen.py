"""What the browser tests do and see, in the reader's own terms."""

import io
import math
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.servers import PASSWORD

# It only ends a test that would hang, so it leaves room for a slow and busy machine.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
_WITHOUT_LABELS = """() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(".pane > :not(canvas) { opacity: 0 }");
    document.adoptedStyleSheets = [sheet];
}"""


def sign_in(page, username, password=PASSWORD):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_role("button", name="Sign in").click()


def choose_password(page):
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("/queue|/batches"))


def post(page, path, body):
    """To the API, as whoever is signed in on the page."""
    token = next(one["value"] for one in page.context.cookies() if one["name"] == "csrftoken")
    return page.request.post(f"/api/v1/{path}", data=body, headers={"X-CSRFToken": token})


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def stage(page, title):
    return page.get_by_role("region", name=title, exact=True)


def expect_trace(page, source_id):
    expect(page.get_by_role("main")).to_have_attribute("data-trace", source_id)


def expect_saved(page):
    expect(page.get_by_text("✓ Saved")).to_be_visible()


def submit(page):
    expect(page.get_by_role("button", name=re.compile("and next|and compare"))).to_be_enabled()
    press(page, "Control+Enter")


def retype(page, title, old, new):
    field = page.get_by_label(f"{title} text")
    field.fill(field.input_value().replace(old, new))


def select_phrase(page, title, phrase, within="> .stage-text"):
    stage(page, title).locator(within).evaluate(
        """(text, phrase) => {
            const runs = [...text.querySelectorAll("[data-at]")];
            const node = runs.find((run) => run.textContent.includes(phrase)).firstChild;
            const at = node.data.indexOf(phrase);
            getSelection().setBaseAndExtent(node, at, node, at + phrase.length);
        }""",
        phrase,
    )


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value.path().read_bytes()


def export(page, format):
    page.get_by_role("button", name="Other exports").click()
    page.get_by_role("radio", name=format).check()
    return download(page, "Export")


def grey(values, center=-600, width=1500):
    return np.clip(((np.asarray(values, float) - center + 0.5) / (width - 1) + 0.5) * 255, 0, 255)


class Pane:
    """One view, fitted to its pane. `shape` is (rows, columns) and `spacing` their millimetres."""

    def __init__(self, page, plane, shape=(512, 512), spacing=(1, 1)):
        self.page, self.shape, self.spacing = page, shape, spacing
        self.root = page.get_by_role("region", name=f"{plane} view")
        self.slice, self.value = self.root.get_by_test_id("slice"), self.root.get_by_test_id("value")

    def loaded(self):
        expect(self.root.locator("canvas")).to_be_visible()
        expect(self.page.locator(".pane-note")).to_have_count(0)
        return self

    def inside(self, row, column):
        """Where a voxel's centre should be, if the picture keeps its true proportions."""
        size = np.array(self.root.evaluate("pane => [pane.clientHeight, pane.clientWidth]"))
        scale = (size / np.multiply(self.shape, self.spacing)).min()
        offsets = [np.add(at, 0.5) - side / 2 for at, side in zip((row, column), self.shape, strict=True)]
        return [size[axis] / 2 + offsets[axis] * self.spacing[axis] * scale for axis in (1, 0)]

    def at(self, row, column):
        box, (x, y) = self.root.bounding_box(), self.inside(row, column)
        return box["x"] + x, box["y"] + y

    def hover(self, row, column):
        self.page.mouse.move(*self.at(row, column))

    def click(self, row, column):
        self.page.mouse.click(*self.at(row, column))

    def drag(self, start, end, button="left"):
        self.hover(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*self.at(*end), steps=3)
        self.page.mouse.up(button=button)

    def scroll_to(self, number):
        self.hover(self.shape[0] // 2, self.shape[1] // 2)
        while (now := int(self.slice.inner_text().split()[0])) != number:
            self.page.mouse.wheel(0, 100 if now < number else -100)
            expect(self.slice).to_have_text(re.compile(f"^{now + (1 if now < number else -1)} /"))

    def _screen(self):
        """The window's greys without the labels over the pictures, and how many there are to a CSS pixel."""
        self.page.evaluate(_WITHOUT_LABELS)
        greys = np.array(Image.open(io.BytesIO(self.page.screenshot())).convert("L"))
        self.page.evaluate("document.adoptedStyleSheets = []")
        return greys, self.page.evaluate("devicePixelRatio")

    def canvas(self):
        """What is on screen in the pane."""
        (greys, ratio), box = self._screen(), self.root.bounding_box()
        rows, columns = (
            slice(math.ceil(box[start] * ratio), int((box[start] + box[size]) * ratio))
            for start, size in (("y", "height"), ("x", "width"))
        )
        return greys[rows, columns]

    def drawn(self):
        """The grey on screen at the centre of every voxel."""
        greys, ratio = self._screen()
        x, y = self.at(*np.indices(self.shape))
        return greys[(y * ratio).astype(int), (x * ratio).astype(int)].astype(float)

    def sides(self):
        return [
            self.root.locator(f"[data-edge={edge}]").inner_text()
            for edge in ("left", "right", "top", "bottom")
        ]
