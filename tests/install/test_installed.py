"""Installs the last commit as a user would, with no Node on the path, and uses it away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.browser import chromium
from tests.browser.screen import Pane, choose_password, sign_in
from tests.servers import Site, install
from tests.support import ROOT

pytestmark = pytest.mark.install


def test_the_demo_and_serve_work_from_a_wheel_built_from_a_git_url(tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("git", "git-upload-pack", "sh"):
        (tools / name).symlink_to(shutil.which(name))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    wheel = [tmp_path / "venv/bin/pip", "wheel", "--quiet", "--no-deps", f"git+{ROOT.as_uri()}"]
    subprocess.run(wheel, check=True, cwd=tmp_path, env={**os.environ, "PATH": str(tools)})
    install(tmp_path / "venv/bin/python", "--constraint", ROOT / "requirements.txt", *tmp_path.glob("*.whl"))

    command = tmp_path / "venv/bin/cortex-review"
    with Site(tmp_path, command, PATH=str(tools)) as site, chromium.launched() as browser:
        page = browser.new_page()
        site.serve("demo", "--port", 0)
        page.goto(site.url)
        sign_in(page, "reader-1", site.printed(r"username: reader-1 +password: (\S+)\n")[1])
        page.get_by_role("link", name="Start reading").first.click()
        assert Pane(page, "axial").loaded().canvas().std() > 30

        site.serve()
        page.goto(site.printed(r"(http\S+/welcome#\S+)\n")[1])
        page.get_by_label("Username").fill("owner")
        choose_password(page)
        page.get_by_text("Follow these four steps").wait_for()
