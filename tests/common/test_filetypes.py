import gzip
import io
import random
import tarfile
import zipfile

import nibabel as nib
import numpy as np
import pytest
from PIL import Image

from cortex_review.common.filetypes import download_fault, type_of

NOISE = random.Random(1).randbytes(50_000)


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<a/>")
    return data.getvalue()


def tarred():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.json"))
    return data.getvalue()


def picture(kind):
    Image.new("RGB", (4, 4)).save(data := io.BytesIO(), kind)
    return data.getvalue()


def volume(kind):
    return kind(np.zeros((2, 2, 2), "i2"), np.eye(4)).to_bytes()


TYPES = [
    (b"PAR1\x15\x04\x15\x0a", "parquet"),
    (b"ARROW1\0\0\xff\xff\xff\xff", "arrow"),
    (b"\xff\xff\xff\xff\x70\0\0\0", "arrow"),
    (zipped("[Content_Types].xml", "_rels/.rels", "xl/workbook.xml"), "xlsx"),
    (zipped("a.json"), "zip"),
    (tarred(), "tar"),
    (picture("PDF"), "pdf"),
    (picture("PNG"), "png"),
    (picture("TIFF")[:8].ljust(128, b"\0") + b"DICM\2\0\0\0", "dcm"),
    (volume(nib.Nifti1Image), "nii"),
    (volume(nib.Nifti2Image), "nii"),
]


@pytest.mark.parametrize(("content", "extension"), TYPES, ids=[one[1] for one in TYPES])
def test_a_type_is_told_from_the_bytes_and_through_gzip(content, extension):
    plain, packed = type_of(content), type_of(gzip.compress(content))
    assert (plain.extension, plain.gzipped) == (extension, False)
    assert (packed.extension, packed.gzipped) == (extension, True)


@pytest.mark.parametrize("text", ["BMI,id\n1,2", "PAR1\nPAR2", "GIF1", "BZh", '[{"id": 1}]', "404\n405"])
def test_text_is_text_whatever_it_starts_with(text, tmp_path):
    for content in (text.encode(), text.encode("utf-16"), gzip.compress(text.encode())):
        (tmp_path / "a").write_bytes(content)
        assert type_of(content) is None
        assert download_fault(tmp_path / "a") is None


LEFT_BEHIND = [
    ("a.json", b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS pointer"),
    ("a.nii.gz", b"/annex/objects/MD5E-s9--ab.nii.gz\n", "git-annex pointer"),
    ("a.json", b"", "is empty"),
    ("a.zip", bytes(20_000), "only zero bytes"),
    ("a.json.crdownload", b"[", "unfinished download"),
    ("a.zip", b"\n<!doctype html>\n<html>", "web page"),
    ("a.json", b'{"error": "Log in first."}', "Log in first."),
    ("a.csv", b'<?xml version="1.0"?>\n<Error><Code>X</Code><Message>Expired</Message>', "Expired"),
    ("a.csv", b"Access to dataset a/b is restricted. You must have access to it.", "error message"),
    ("a.zip", zipped("a.json", "b.json")[:-30], "cut short"),
]


@pytest.mark.parametrize(("name", "content", "cause"), LEFT_BEHIND, ids=[one[2] for one in LEFT_BEHIND])
def test_what_a_download_leaves_behind_is_named(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert cause in download_fault(tmp_path / name)


def test_a_dangling_link_and_a_file_that_aria2_is_still_writing_are_named(tmp_path):
    (tmp_path / "annexed").symlink_to("../.git/annex/objects/ab/cd")
    (tmp_path / "linked").symlink_to("../blobs/ab")
    (tmp_path / "a.zip").write_bytes(bytes(10_000) + NOISE)
    assert "git annex get" in download_fault(tmp_path / "annexed")
    assert "'../blobs/ab', which is not there" in download_fault(tmp_path / "linked")
    assert download_fault(tmp_path / "a.zip") is None
    (tmp_path / "a.zip.aria2").write_bytes(b"\0\1")
    assert "unfinished download" in download_fault(tmp_path / "a.zip")
