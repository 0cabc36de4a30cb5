import io
import json
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
import zstandard
from PIL import Image

from cortex_review.common.errors import UserError
from cortex_review.traces.models import Record
from tests.reviews.work import import_files, ok
from tests.runs.releases import CASES, MANIFEST
from tests.support import shared, write_records


def png(values):
    Image.fromarray(np.asarray(values)).save(written := io.BytesIO(), "PNG")
    return written.getvalue()


def release(folder, *paths):
    (folder / "part").mkdir(parents=True, exist_ok=True)
    items = [
        {"id": str(n), "image_path": path, "question": "?", "gt_answer": "A"} for n, path in enumerate(paths)
    ]
    write_records(folder / "part/test.json", items)
    return folder


def shown(client, dataset="cortex", id="0"):
    pk = Record.objects.current().get(dataset__name=dataset, source_id=id).pk
    detail = ok(client.get(f"/api/v1/records/{pk}/"))
    figure = detail["record"]["figures"][0]
    if not figure["file"]:
        return figure["cause"]
    answer = client.get(f"/api/v1/scans/{detail['scan']['id']}/figures/{figure['file']}")
    return np.asarray(Image.open(io.BytesIO(answer.content))).tolist()


def test_two_datasets_with_the_same_paths_keep_their_own_pictures_and_a_late_one_is_found(
    api, admin, tmp_path
):
    for name, grey in (("one", 10), ("two", 20)):
        import_files(folder := release(tmp_path / name, "a.png"), dataset=name)
        assert "not in the release" in shown(api(admin), name)
        (folder / "part/a.png").write_bytes(png(np.uint8([[grey]])))
        assert import_files(folder, dataset=name)["unchanged"] == 1
    (tmp_path / "one/part/a.png").unlink()
    import_files(tmp_path / "one", dataset="one")
    assert [shown(api(admin), name) for name in ("one", "two")] == [[[10]], [[20]]]


@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_credit_is_read_however_its_table_was_saved(api, admin, tmp_path, delimiter):
    table = "Credits\r\n\r\nfile|author\r\nb.png|Other\r\na.png|Invented\r\n".replace("|", delimiter)
    (release(tmp_path, "a.png") / "part/ATTRIBUTION.tsv").write_text(table, "utf-16")
    import_files(tmp_path)
    [figure] = ok(api(admin).get(f"/api/v1/records/{Record.objects.get().pk}/"))["record"]["figures"]
    assert figure["credit"] == [["author", "Invented"]]


def test_two_pictures_that_would_share_a_name_are_refused(db, tmp_path):
    for number, name in enumerate("PQ"):
        (tmp_path / name).mkdir()
        write_records(
            tmp_path / name / "test.json",
            [{"id": name, "image_path": "a.png", "question": "?", "gt_answer": "A"}],
        )
        (tmp_path / name / "a.png").write_bytes(png(np.uint8([[number]])))
    with pytest.raises(UserError, match=r"Q/test\.json and an earlier file name different pictures"):
        import_files(tmp_path)


def test_no_path_or_link_reaches_outside_and_no_damaged_picture_is_shown(api, admin, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(png(np.uint8([[1]])))
    paths = (
        "../../secret.png",
        str(secret),
        "..\\..\\secret.png",
        "link.png",
        "cut.png",
        "page.png",
        "deep.png",
    )
    part = release(tmp_path / "release", *paths) / "part"
    (part / "link.png").symlink_to(secret)
    (part / "cut.png").write_bytes(png(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8))[:2000])
    (part / "page.png").write_text("<svg onload='alert(1)'/>")
    (part / "deep.png").write_bytes(png(np.uint16([[0, 4095]])))
    import_files(part.parent)
    found = [shown(api(admin), id=str(n)) for n in range(len(paths))]
    assert all("outside" in cause for cause in found[:4]) and all("damaged" in cause for cause in found[4:6])
    assert found[6] == [[0, 255]]


def archive(path, add):
    with (
        path.open("wb") as file,
        zstandard.ZstdCompressor().stream_writer(file) as stream,
        tarfile.open(fileobj=stream, mode="w|") as tar,
    ):
        add(tar)
    return path


@pytest.mark.parametrize("inside", ["images", "./DDx-TRACE/images", "."])
def test_pictures_come_from_an_archive_whatever_folder_it_starts_in(db, tmp_path, inside):
    (tmp_path / "data").mkdir()
    shutil.copyfile(shared(CASES) / MANIFEST, tmp_path / MANIFEST)
    archive(tmp_path / "data/pictures.tar.zst", lambda tar: tar.add(shared(CASES) / "images", inside))
    imported = import_files(tmp_path)
    assert (imported["pictures"], [one["name"] for one in imported["problems"]]) == (
        13,
        ["cortex/case 900002: images/900002/f5_a.jpg"],
    )


def test_an_archive_that_escapes_or_explodes_is_refused_and_nothing_is_imported(db, tmp_path):
    with zipfile.ZipFile(tmp_path / "escape.zip", "w") as packed:
        packed.writestr("../out.json", "[]")
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("a.json", bytes(160 << 20))
    huge = tarfile.TarInfo("a.png")
    huge.size = 1 << 40
    (tmp_path / "bomb.tar.zst").write_bytes(zstandard.compress(huge.tobuf() + bytes(1 << 16)))
    (tmp_path / "cut.tar.zst").write_bytes(b"not an archive")
    records = release(tmp_path / "release", "a.png") / "part/test.json"
    for name, cause in (
        ("escape.zip", "outside"),
        ("bomb.zip", "inflates"),
        ("bomb.tar.zst", "inflates"),
        ("cut.tar.zst", "cannot be read"),
    ):
        with pytest.raises(UserError, match=f"{name} .*{cause}"):
            import_files(records, tmp_path / name)
    assert not Record.objects.exists()


def test_a_run_given_as_records_is_refused_with_the_way_to_import_it(db, tmp_path):
    results = json.loads(shared("samples/medrcube/run/results.json").read_text())[:1]
    with pytest.raises(UserError, match="imported as a run"):
        import_files(write_records(tmp_path / "results.json", results))
