"""Each released version's store, as tests/stored/make.py left it, opens whole in this one."""

import gzip
import hashlib
import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.servers import Site

HERE = Path(__file__).parent
# Before there were backups, a store was kept as SQL.
STORES = sorted([*HERE.glob("*.sql.gz"), *HERE.glob("*.zip")])
# In one process, since starting one takes far longer than an export.
AGAIN = """
import sys
from cortex_review.site.main import main
for export in sys.argv[1:]:
    sys.argv[1:] = ["export_traces", "--again", export, "--out", export]
    main()
"""


def counts(file):
    with closing(sqlite3.connect(file)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


@pytest.mark.parametrize("store", STORES, ids=lambda store: store.name)
def test_its_work_is_all_there_and_its_exports_are_made_again_byte_for_byte(store, tmp_path):
    noted = json.loads(
        store.with_name(store.name.removesuffix(".sql.gz").removesuffix(".zip") + ".json").read_text()
    )
    with Site(tmp_path) as site:
        live = site.home / "cortex-review.sqlite3"
        if store.suffix == ".zip":
            before = counts(zipfile.ZipFile(store).extract("database.sqlite3", tmp_path))
            site.run("restore", store)
        else:
            site.home.mkdir()
            with closing(sqlite3.connect(live)) as database:
                database.executescript(gzip.decompress(store.read_bytes()).decode())
            before = counts(live)
        again = [sys.executable, "-c", AGAIN, *noted["exports"]]
        subprocess.run(again, env=site.environment, cwd=tmp_path, check=True)
        for export, digest in noted["exports"].items():
            assert hashlib.sha256((tmp_path / export).read_bytes()).hexdigest() == digest, export
        assert [table for table, number in counts(live).items() if number < before.get(table, 0)] == []
        if store.suffix != ".zip":
            [copy] = site.home.glob("backups/*.zip")
            assert counts(zipfile.ZipFile(copy).extract("database.sqlite3", tmp_path)) == before
        audit = json.loads(
            site.run("export_traces", "--batch", "pilot", "--format", "audit", "--out", "-").stdout
        )
    assert sorted(item["state"] for item in audit["items"]) == [
        "disputed",
        *["pending"] * 3,
        "rejected",
        "verified",
        "verified",
    ]
    assert {(item["readers"], item["inclusion_probability"]) for item in audit["items"]} == {(2, 7 / 8)}
    assert audit["batch"]["order"] == "random"


def test_the_next_check_fills_in_an_earlier_releases_findings_and_changes_no_export(tmp_path):
    exports = json.loads((HERE / "0.3.0.json").read_text())["exports"]
    with Site(tmp_path) as site:
        site.run("restore", HERE / "0.3.0.zip")
        admin = site.person("upgrader", "admin")
        site.serve("serve", "--port", 0, "--no-workers")
        [dataset] = (one for one in admin.get("datasets/") if one["name"] == "cortex")
        totals, search = f"datasets/{dataset['id']}/findings/", "records/?finding=lung nodule"
        assert (admin.get(totals)["pending"], admin.send("GET", search).status_code) == (True, 409)
        site.run("check_traces", "--dataset", "cortex")
        found = admin.get(totals)
        assert (found["pending"], found["traces"]) == (False, dataset["records"])
        assert admin.send("GET", search).ok
        subprocess.run(
            [sys.executable, "-c", AGAIN, *exports], env=site.environment, cwd=tmp_path, check=True
        )
    assert {name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in exports} == exports
