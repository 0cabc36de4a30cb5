"""A file that cannot be read is refused with its true cause, by every reader."""

import gzip
import io
import json
import random
import tarfile
import zipfile

import pytest
import zstandard
from django.core.files.uploadedfile import SimpleUploadedFile

from cortex_review.batches.id_lists import parse_ids
from cortex_review.common.archives import tar_members
from cortex_review.common.decoding import read_text
from cortex_review.common.errors import UserError
from cortex_review.jobs.models import Job
from cortex_review.operations.restore import restore
from cortex_review.runs.importer import import_run
from cortex_review.scoring.questions import read_pairs
from cortex_review.traces.models import Dataset, Record
from tests.common.test_filetypes import picture
from tests.reviews.work import import_files, load, ok
from tests.support import record, run_queued_jobs

pytestmark = pytest.mark.django_db
GOOD = json.dumps([record("a"), record("b")]).encode()
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"
PARQUET = b"PAR1\x15\x04\x15\x0a"
ITEM = {"id": "q", "question": "Which?", "option_A": "CT", "option_B": "MR", "gt_answer": "CT", "task": "T"}
CUBE = json.dumps([ITEM | {"image_path": "1.png"}]).encode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def upload_error(client, name, content):
    body = {"dataset": "uploaded", "files": [SimpleUploadedFile(name, content)]}
    job = ok(client.post("/api/v1/imports/", body, format="multipart"), 202)
    run_queued_jobs()
    return Job.objects.get(pk=job["id"], status="failed").error


WRONG = {
    "a Parquet file": PARQUET,
    "an Excel workbook": zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}),
    "a PDF document": b"%PDF-1.7\n%\xe2\xe3\n",
    "a NIfTI volume": gzip.compress(bytes(344) + b"n+1\0"),
    "a tar archive": gzip.compress(tarred({"a.json": GOOD})),
    "Git LFS pointer": POINTER,
    "a web page": b"<!DOCTYPE html><html>Sign in",
    "error message": b'{"error": "Sign in."}',
    "only zero bytes": bytes(300),
    "cut short": zipped({"a.json": GOOD})[:-40],
}


@pytest.mark.parametrize("cause", WRONG)
def test_every_reader_says_what_the_file_is(api, admin, tmp_path, cause):
    (path := tmp_path / "given.json").write_bytes(WRONG[cause])
    load([record("one")])
    for read in (
        import_files,
        read_text,
        lambda path: read_pairs(path, path.name, None, None),
        lambda path: import_run.run_here("Import", path=str(path), dataset="cortex", name="run"),
        lambda path: restore(path, overwrite=False),
        lambda path: list(tar_members(path)),
    ):
        with pytest.raises(UserError, match=f"given.json .*{cause}"):
            read(path)
    error = upload_error(api(admin), "given.json", WRONG[cause])
    assert error.startswith("given.json ") and cause in error
    listed = {"file": SimpleUploadedFile("ids.csv", WRONG[cause])}
    refused = ok(api(admin).post("/api/v1/id-lists/", listed, format="multipart"), 400)["detail"]
    assert cause.replace("cut short", "ZIP archive") in refused


FOLDERS = {
    "its folder cube does": {"cube/lung/test.json": CUBE, "notes.txt": b"."},
    "its folder snapshot does": {"run/results.json": b"{}", "snapshot/lung/test.json": CUBE},
    "its folder v1 does": {"v1/data/report.json": GOOD, "notes.txt": b"."},
    "train/0.arrow is an Arrow file.*JSON Lines": {
        "dataset_dict.json": b"{}",
        "train/0.arrow": b"ARROW1\0\0",
    },
    "data/0.parquet is a Parquet file": {"README.md": b".", "data/0.parquet": PARQUET},
    "b.json.part is an unfinished download": {"data/a.json": GOOD, "data/b.json.part": b"["},
    "liver/test.json is a Git LFS pointer": {"lung/test.json": CUBE, "liver/test.json": POINTER},
    "inner.zip is a ZIP archive.*Unpack": {"inner.zip": zipped({"a.json": GOOD})},
}


@pytest.mark.parametrize("cause", FOLDERS)
def test_a_folder_says_why_it_cannot_be_imported_by_command_and_by_upload(api, admin, tmp_path, cause):
    with pytest.raises(UserError, match=f"chosen.*{cause}"):
        import_files(written(tmp_path / "chosen", FOLDERS[cause]))
    packed = zipped({f"chosen/{name}": content for name, content in FOLDERS[cause].items()})
    error = upload_error(api(admin), "release.zip", packed)
    assert "chosen" in error and cause.partition(".*")[0] in error and "release.zip" not in error
    assert not Dataset.objects.exists()


def test_a_zip_with_a_password_says_so(tmp_path):
    locked = bytearray(zipped({"a.json": GOOD}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(UserError, match="protected by a password"):
        import_files(written(tmp_path, {"a.zip": locked}) / "a.zip")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"1.png": POINTER}, "Git LFS pointer"),
        ({"1.png": picture("TIFF")}, "a TIFF picture"),
        ({"1.png.part": b"\x89P"}, "unfinished download"),
    ],
)
def test_a_picture_says_why_it_cannot_be_shown(tmp_path, files, cause):
    written(tmp_path / "cube/lung", {"test.json": CUBE, **files})
    assert cause in import_files(tmp_path / "cube")["problems"][0]["cause"]


@pytest.mark.parametrize("length", [700, 1024])
def test_a_cut_archive_of_pictures_does_not_pass_for_a_smaller_one(tmp_path, length):
    whole = tarred({"0.png": random.Random(0).randbytes(512), "1.png": picture("PNG")})
    written(tmp_path / "cube/lung", {"test.json": CUBE, "all.tar.zst": zstandard.compress(whole[:length])})
    with pytest.raises(UserError, match=r"all\.tar\.zst is cut short"):
        import_files(tmp_path / "cube")


RECORDS = [record("a"), record("b")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"id": "v1", "data": RECORDS}, "one object that holds the records under 'data', not a list"),
        ({"splits": {"test": RECORDS}}, "under 'splits.test'"),
        ({one["id"]: one for one in RECORDS}, "one object .* by key"),
        ({key: {"0": value} for key, value in RECORDS[0].items()}, "one object .* by column"),
        ({key: [value, value] for key, value in RECORDS[0].items()}, "one object .* by column"),
        ({"data": RECORDS * 3000}, "one object longer than"),
        ([record(None), 7], "2 records could not be read.*'id' is missing.*not a JSON object"),
        ([], "no record in a.json"),
    ],
)
def test_an_import_that_reads_nothing_fails_and_leaves_no_dataset(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        import_files(written(tmp_path, {"a.json": json.dumps(content).encode()}) / "a.json")
    assert (Dataset.objects.count(), Job.objects.get().status) == (0, "failed")


def test_one_benchmark_is_not_imported_into_anothers_dataset():
    load(RECORDS)
    with pytest.raises(UserError, match="is a MedRCube record, but the dataset cortex is of CORTEX records"):
        load([record("c"), ITEM])
    assert Record.objects.count() == 2
    Dataset.objects.update(formats=["cortex", "medrcube"])
    assert load([record("c"), ITEM])["added"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_short_and_long_tables_keep_their_signs(tmp_path, encoding):
    for row in ("b,At 30°.\n", "d,5×4×3 ±±± °°°\n", "«\xa0café\xa0» – “Größe”\n", "7\n"):
        for text in (row, row * 3000, "a,Plain words.\n" * 20_000 + row):
            (tmp_path / "a.csv").write_bytes(text.encode(encoding))
            assert read_text(tmp_path / "a.csv") == text


@pytest.mark.parametrize("good", ["7 × 3 mm", "≥ 6 mm", "肺结节", "\ufeff"])
def test_a_stray_byte_in_utf_8_is_refused_with_its_place(tmp_path, good):
    (tmp_path / "a.csv").write_bytes(f"{good}\r\n".encode() + b"a,b\r\n" * 5000 + b"c,45\xb0\r\n")
    with pytest.raises(UserError, match="line 5002, column 5: the byte 0xB0"):
        read_text(tmp_path / "a.csv")


KNOWN = {"#4", "#x", "8,1", "9,2", "5", "6", "5,6", "//a", "b c"}


@pytest.mark.parametrize(
    ("text", "known", "ids"),
    [
        ("# Chosen\n#4\n#x\n#5\n6\n", KNOWN, ["#4", "#x", "6"]),
        ("8,1\n9,2;\n//a\n", KNOWN, ["8,1", "9,2", "//a"]),
        ("b c", KNOWN, ["b c"]),
        ("6,5\n8,1\n", KNOWN, ["6", "5", "8,1"]),
        ("# Chosen\n#4\n6\n", (), ["#4", "6"]),
        ('"5,6"\n"8,1"\n', (), ["5,6", "8,1"]),
    ],
)
def test_no_id_is_dropped_or_split(text, known, ids):
    assert parse_ids(text, "ids.txt", known) == ids


@pytest.mark.parametrize("known", [KNOWN, ()])
def test_a_line_that_could_be_one_id_or_two_is_refused(known):
    with pytest.raises(UserError, match="line 2: 5,6 could be one id or several"):
        parse_ids("6\n5,6\n", "ids.txt", known)
