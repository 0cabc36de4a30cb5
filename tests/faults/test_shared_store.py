"""A web server and two workers that share no folder: only PostgreSQL, Redis and a bucket."""

import io
import json
import zipfile
from contextlib import ExitStack

from PIL import Image

from tests.faults.team import Gate, hurry_the_sweeper
from tests.servers import Site, until
from tests.services import bucket, postgres, redis
from tests.support import record, submission, write_nifti


def pictured_release():
    Image.new("L", (4, 4), 99).save(picture := io.BytesIO(), "PNG")
    with zipfile.ZipFile(release := io.BytesIO(), "w") as packed:
        packed.writestr(
            "test.json", json.dumps([{"id": "1", "image_path": "a.png", "question": "?", "gt_answer": "A"}])
        )
        packed.writestr("a.png", picture.getvalue())
    return release.getvalue(), picture.getvalue()


def test_two_workers_share_the_work_and_every_file_goes_through_the_bucket(tmp_path):
    with ExitStack() as stack:
        database, broker, store = (stack.enter_context(service()) for service in (postgres, redis, bucket))
        shared = {"DATABASE_URL": database.url, "REDIS_URL": broker.url, "CORTEX_REVIEW_SECRET_KEY": "one"}
        for name in ("web", "one", "two", "scans"):
            (tmp_path / name).mkdir()
        web, *workers = (
            stack.enter_context(Site(tmp_path / name, **shared, **store.environment))
            for name in ("web", "one", "two")
        )
        admin = web.person("admin", "admin")
        for worker in workers:
            worker.start("worker")
        web.serve("serve", "--port", 0, "--no-workers")
        names = [write_nifti(tmp_path / f"scans/{name}.nii.gz").name for name in "ab"]
        admin.finished(admin.post("scans/add/", {"path": str(tmp_path / "scans")}))
        records = [record(name, name) for name in names]
        admin.finished(admin.upload("d", records))

        # A worker does one thing at a time, so two scans held at once are in two workers' hands.
        (gate := Gate(database)).close("scans_rendition")
        admin.post("batches/", {"name": "b", "filter": {"dataset": "d"}, "reviewers": ["admin"]})
        until(lambda: hurry_the_sweeper(database.url, "queued") or gate.holds() == 2)
        gate.open()
        assert {Image.open(io.BytesIO(admin.picture(name))).size for name in names} == {(48, 40)}
        assignment = admin.post("assignments/next/")
        admin.post(f"assignments/{assignment['id']}/submit/", submission(assignment))
        assert admin.export(1, "source") == records[:1]

        release, picture = pictured_release()
        admin.finished(admin.post("imports/", data={"dataset": "p"}, files={"files": ("p.zip", release)}))
        shown = admin.get(f"records/{admin.get('records/?dataset=p')['results'][0]['id']}/")
        figure = f"scans/{shown['scan']['id']}/figures/{shown['record']['figures'][0]['file']}"
        assert admin.request("GET", figure).content == picture
        assert web.json("backup", "all.zip")["pictures"] == 1
        assert web.json("doctor", "--wait", 60)["ok"]

        keys = [one["Key"] for one in store.client.list_objects_v2(Bucket="study")["Contents"]]
        assert {key.split("/")[1] for key in keys} == {"cache", "previews", "exports", "figures"}
        on_disk = {file.name for site in (web, *workers) for file in site.home.rglob("*") if file.is_file()}
        assert on_disk == {"secret-key", "setup.lock", "running.lock", "address"}

        # A slab that has gone is made again. A store that has gone is not mistaken for that.
        store.client.delete_object(Bucket="study", Key=next(key for key in keys if key.endswith(".slab")))
        assert admin.picture(names[0]) == admin.picture(names[1])
        store.kill()
        assignment = admin.post("assignments/next/")
        assert (
            admin.send("GET", f"scans/{assignment['scans'][0]['id']}/slices/axial/0.png").status_code == 503
        )
        admin.post(f"assignments/{assignment['id']}/submit/", submission(assignment))
        assert admin.get("scans/summary/")["statuses"] == {"ready": 2}
