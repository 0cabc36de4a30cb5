import json
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import psycopg
import pytest
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder

from cortex_review.common.errors import UserError
from cortex_review.operations.restore import restore
from cortex_review.operations.upgrade import prepare_store
from tests.servers import Site
from tests.services import postgres
from tests.support import ROOT, record, submission, write_nifti

STORED = ROOT / "tests/stored/0.3.0.zip"


def contents(backup, folder):
    """Every row and picture of a backup, but for what restoring itself changes."""
    with zipfile.ZipFile(backup) as packed:
        files = {
            name: packed.read(name) for name in packed.namelist() if name.startswith(("figures/", "secret"))
        }
        with closing(sqlite3.connect(packed.extract("database.sqlite3", folder))) as database:
            database.row_factory = sqlite3.Row
            database.execute("DELETE FROM accounts_event WHERE action = 'restored'")
            database.execute(
                "UPDATE scans_scan SET status = 'found', cached_bytes = 0 WHERE pictures IS NULL"
            )
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return files | {
                table: [
                    {
                        column: json.loads(one) if str(one).startswith(("{", "[")) else one
                        for column, one in dict(row).items()
                    }
                    for row in database.execute(f"SELECT * FROM {table} ORDER BY 1")
                ]
                for (table,) in tables
                if table not in ("django_migrations", "sqlite_sequence")
            }


def test_every_row_and_picture_goes_from_sqlite_into_postgresql_and_back(tmp_path):
    with postgres() as database, Site(tmp_path, DATABASE_URL=database.url) as site:
        assert site.json("restore", STORED)["reviews"] == 11
        site.run("backup", "again.zip")
        before, after = contents(STORED, tmp_path / "a"), contents(tmp_path / "again.zip", tmp_path / "b")
        assert any(name.startswith("figures/") for name in before)
        # Django adds rows to these for each table that is newer than the backup.
        for table in ("django_content_type", "auth_permission"):
            del after[table][len(before[table]) :]
        for name, rows in before.items():
            # A table may have gained columns since.
            if isinstance(rows, list):
                after[name] = [
                    {key: new[key] for key in old} for old, new in zip(rows, after[name], strict=True)
                ]
        assert {name: after[name] for name in before} == before
        with psycopg.connect(database.url, application_name="cortex-review"):
            assert "Stop them all" in site.run("restore", STORED, "--overwrite", status=1).stderr
        # New rows follow the restored ones.
        assert site.json("create_batch", "later", "--dataset", "cortex", "--reviewers", "first")["id"] == 2
        audit = site.run("export_traces", "--batch", "pilot", "--format", "audit", "--out", "-").stdout
        assert sum(len(item["reviews"]) for item in json.loads(audit)["items"]) == 11


def test_a_backup_made_while_someone_reads_is_whole_and_replaces_live_work_only_when_told_to(tmp_path):
    with Site(tmp_path) as site:
        admin = site.person("admin", "admin")
        site.serve()
        admin.finished(admin.post("scans/add/", {"path": str(write_nifti(tmp_path / "chest.nii.gz"))}))
        admin.finished(admin.upload("d", [record(f"t{number}") for number in range(600)]))
        admin.post("batches/", {"name": "b", "filter": {"dataset": "d"}, "reviewers": ["admin"]})
        picture, read = admin.picture("chest.nii.gz"), 0

        def read_one():
            assignment = admin.post("assignments/next/")
            return bool(admin.post(f"assignments/{assignment['id']}/submit/", submission(assignment)))

        read += read_one()
        backup = ThreadPoolExecutor(1).submit(site.run, "backup", "night.zip")
        while not wait([backup], timeout=0.05).done and read < 590:
            read += read_one()
        backup.result()
        read += read_one()
        assert (tmp_path / "night.zip").stat().st_mode & 0o777 == 0o600
        assert site.json("doctor", "--wait", 60)["ok"]

        assert f"600 traces and {read} reviews" in site.run("restore", "night.zip", status=1).stderr
        assert len(admin.export(1, "source")) == read
        assert "Stop them all" in site.run("restore", "night.zip", "--overwrite", status=1).stderr
        site.server.terminate()
        site.server.wait()
        restored = site.json("restore", "night.zip", "--overwrite")
        site.serve()
        assert 0 < restored["reviews"] < read
        # This export has the id of the one made before, whose file must not be served for it.
        assert len(admin.export(1, "source")) == restored["reviews"]
        assert admin.picture("chest.nii.gz") == picture
        assert len(contents(restored["replaced"], tmp_path / "kept")["reviews_review"]) == read


def test_a_backup_replaces_neither_another_kind_of_file_nor_a_good_one_with_nothing(db, tmp_path):
    for name, data, cause in (
        ("good.zip", STORED.read_bytes(), "is empty"),
        ("notes", b"Notes", "not an earlier"),
    ):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(UserError, match=cause):
            call_command("backup", tmp_path / name)
        assert (tmp_path / name).read_bytes() == data


def changed(folder, name, change):
    with zipfile.ZipFile(STORED) as source, zipfile.ZipFile(folder / "changed.zip", "w") as packed:
        for one in source.namelist():
            packed.writestr(one, change(source.read(one)) if one == name else source.read(one))
    return folder / "changed.zip"


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("manifest.json", lambda data: b"[]", "not a file that `backup` wrote"),
        ("manifest.json", lambda data: data.replace(b'_version": 1', b'_version": 2'), "newer"),
        ("database.sqlite3", lambda data: data[: len(data) // 2], "is damaged"),
        ("database.sqlite3", lambda data: data.replace(b"0004_uncompressed", b"9999_uncompressed"), "newer"),
    ],
)
def test_a_damaged_or_newer_backup_changes_nothing(first, tmp_path, name, change, cause):
    with pytest.raises(UserError, match=cause):
        restore(changed(tmp_path, name, change), overwrite=True)
    first.refresh_from_db()


def test_a_backup_cut_short_changes_nothing(first, tmp_path):
    (tmp_path / "cut.zip").write_bytes(STORED.read_bytes()[:-100])
    with pytest.raises(UserError, match=r"cut\.zip is a ZIP archive that is cut short"):
        restore(tmp_path / "cut.zip", overwrite=True)


@pytest.mark.parametrize("app", ["reviews", "an_app_to_come"])
def test_a_store_from_a_newer_version_is_refused(db, app):
    MigrationRecorder.Migration.objects.create(app=app, name="9999_later")
    with pytest.raises(UserError, match=f"newer CORTEX Review .* {app}.9999_later"):
        prepare_store()
