import re

from cortex_review.site.main import COMMANDS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_every_command_and_setting_is_in_the_manual():
    commands, deployment = ((ROOT / f"docs/{name}.md").read_text() for name in ("api", "deployment"))
    settings = re.findall(r'"CORTEX_REVIEW(_\w+)"', (ROOT / "cortex_review/site/settings.py").read_text())
    assert [name for name in COMMANDS if f"`{name}" not in commands] == []
    assert [name for name in settings if f"{name}`" not in deployment] == []
