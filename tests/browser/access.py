"""Whether what is on screen can be used by everyone, on a small laptop too."""

from playwright.sync_api import expect

from tests.support import ROOT

LAPTOP = {"width": 1366, "height": 768}
AXE = (ROOT / "frontend/node_modules/axe-core/axe.min.js").read_text()
_RUN = """async (within) => {
    const { violations } = await axe.run(within ?? document, { resultTypes: ["violations"] });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes: [node] }) => `${id}: ${node.html.slice(0, 150)} ${node.failureSummary}`);
}"""


def faults_on(page, within=None):
    """axe's serious findings, and whether the page is wider than its window."""
    expect(page.get_by_label("Loading", exact=True)).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return page.evaluate(_RUN, within) + ["wider than the window"] * too_wide
