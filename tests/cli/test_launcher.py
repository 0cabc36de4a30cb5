import re
import signal

import requests

from tests.servers import Site, children_of, is_running, until
from tests.support import shared, write_nifti


def signed_in(site, username):
    password = re.findall(rf"username: {username} +password: (\S+)", site.log.read_text())[-1]
    browser = requests.Session()
    browser.get(f"{site.url}/sign-in")
    given, headers = (
        {"username": username, "password": password},
        {"X-CSRFToken": browser.cookies["csrftoken"]},
    )
    browser.post(f"{site.url}/api/v1/session/", json=given, headers=headers).raise_for_status()
    return lambda path: browser.get(f"{site.url}/api/v1/{path}").json()


def test_the_demo_is_ready_to_read_apart_from_real_work_and_ctrl_c_stops_all_of_it(tmp_path):
    with Site(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/real.sqlite3") as site:
        demo = site.serve("demo", "--port", 0, "--scan", shared("scans/lidc-idri-0001"))
        site.printed("synthetic")
        admin = signed_in(site, "admin")
        assert (
            sum(
                batch["ready"]
                for name in ("reader-1", "reader-2")
                for batch in signed_in(site, name)("queue/")
            )
            == 55
        )
        until(lambda: admin("scans/summary/")["statuses"] == {"ready": 4})
        simulated = next(batch for batch in admin("batches/")["results"] if "Simulated" in batch["name"])
        assert all(
            simulated["progress"]["states"][state]
            for state in ("pending", "verified", "rejected", "disputed")
        )
        children = children_of(demo.pid)
        assert len(site.started("worker --queue")) == 2

        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
        until(lambda: not any(map(is_running, children)))
        assert [path.name for path in site.home.iterdir()] == ["demo"]
        assert not (tmp_path / "real.sqlite3").exists()
        assert "Traceback" not in site.log.read_text()

        other = write_nifti(tmp_path / "other.nii.gz")
        assert "is not LIDC-IDRI-0001" in site.run("demo", "--port", 0, "--scan", other, status=1).stderr
