import io
import os
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import call_command
from django.utils import timezone
from PIL import Image

from cortex_review.common.errors import Conflict
from cortex_review.exports.models import Export
from cortex_review.jobs.models import Job
from cortex_review.operations import housekeeping
from cortex_review.scans.image_sets import keep_picture, picture_path
from cortex_review.traces.models import Import
from tests.reviews.work import make_batch, ok, review
from tests.runs import releases
from tests.support import run_queued_jobs


def age(days):
    Job.objects.update(finished_at=timezone.now() - timedelta(days))
    housekeeping.expire_export_files()
    housekeeping.expire_jobs()


def test_an_old_exports_file_goes_and_a_download_makes_it_again(api, admin, first):
    batch, client = make_batch([first]), api(admin)
    review(api(first))
    ok(client.post("/api/v1/exports/", {"batch": batch.pk}), 202)
    run_queued_jobs()
    export = Export.objects.get()
    content = export.path.read_bytes()
    assert housekeeping.space_used()["export files"] == len(content)
    age(29)
    assert export.path.is_file()
    age(31)
    assert not export.path.is_file() and Job.objects.filter(pk=export.job_id).exists()
    age(91)
    assert list(Job.objects.all()) == [Import.objects.get().job]
    ok(client.get(f"/api/v1/exports/{export.pk}/file/"), 202)
    run_queued_jobs()
    assert export.path.read_bytes() == content


def test_pictures_and_backups_go_only_when_asked(db, settings, capsys):
    releases.load_release(releases.CUBE)
    used = set(Path(settings.HOME).glob("figures/*/*"))
    Image.new("L", (3, 3), 7).save(picture := io.BytesIO(), "PNG")
    stray = picture_path(keep_picture(io.BytesIO(picture.getvalue()))["file"])
    (folder := Path(settings.HOME, "backups")).mkdir()
    for at, name in enumerate(["mine", *(f"before-{number}" for number in range(4))]):
        (folder / f"{name}.zip").touch()
        os.utime(folder / f"{name}.zip", (at, at))
    call_command("clean_up")
    assert "1 unused picture and 1 older automatic backup" in capsys.readouterr().out
    Import.objects.update(complete=False)
    with pytest.raises(Conflict, match="under way"):
        housekeeping.remove_unused_pictures()
    Import.objects.update(complete=True)
    assert stray.exists()
    call_command("clean_up", "--yes")
    assert used and set(Path(settings.HOME).glob("figures/*/*")) == used
    assert sorted(one.stem for one in folder.iterdir()) == ["before-1", "before-2", "before-3", "mine"]
