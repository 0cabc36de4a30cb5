import os
import shutil

import numpy as np

from cortex_review.scans import preparation
from tests.scans.builders import phantom, write_dicom, write_nifti_as
from tests.scans.viewing import add, scan
from tests.support import run_queued_jobs


def rewrite(path, values):
    os.utime(write_nifti_as(path, values), (1, 1))


def test_a_changed_file_is_shown_anew_with_a_notice(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    before = viewer.volume()["content"]
    rewrite(folder / "a.nii", phantom(seed=1))
    assert viewer.ask("slices/axial/0.png").status_code == 202
    assert np.array_equal(viewer.values(), phantom(seed=1))
    assert "The source file changed" in viewer.volume()["warnings"][0]
    stale = viewer.ask(f"slabs/{before}/0")
    assert (stale.status_code, stale.json()["code"]) == (409, "changed")
    assert scan().renditions.count() == 2


def test_an_image_taken_from_a_series_is_noticed(viewer, folder):
    files = write_dicom(folder, phantom())
    add(folder)
    viewer.volume()
    files[-1].unlink()
    assert np.array_equal(viewer.values(), phantom()[:-1])


def test_a_file_that_was_only_copied_again_leaves_no_notice(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    before = viewer.volume()
    rewrite(folder / "a.nii", phantom())
    assert viewer.volume() == before


def test_a_file_that_changes_while_it_is_read_is_read_again(viewer, folder, monkeypatch):
    add(write_nifti_as(folder / "a.nii", phantom()))
    convert = preparation.convert

    def interrupted(*arguments):
        rendered = convert(*arguments)
        rewrite(folder / "a.nii", phantom(seed=1))
        return rendered

    with monkeypatch.context() as patch:
        patch.setattr(preparation, "convert", interrupted)
        viewer.ask("volume/")
        run_queued_jobs()
    assert "changed while it was being read" in scan().cause
    assert np.array_equal(viewer.values(), phantom(seed=1))


def test_a_source_out_of_reach_is_missing_only_once_its_copy_is_gone(viewer, folder, settings):
    add(write_nifti_as(folder / "a.nii", phantom()))
    before = viewer.volume()
    away = folder.rename(folder.with_name("away"))
    assert viewer.volume() == before
    shutil.rmtree(settings.HOME / "cache")
    assert "no longer at" in viewer.refusal()
    assert scan().warnings == []
    away.rename(folder)
    assert viewer.volume() == before


def test_a_file_that_changed_while_out_of_reach_has_the_notice(viewer, folder, settings):
    add(write_nifti_as(folder / "a.nii", phantom()))
    viewer.volume()
    (folder / "a.nii").unlink()
    shutil.rmtree(settings.HOME / "cache")
    viewer.refusal()
    rewrite(folder / "a.nii", phantom(seed=1))
    assert "The source file changed" in " ".join(viewer.volume()["warnings"])


def test_a_mended_file_is_tried_again(viewer, folder):
    (folder / "a.nii").write_bytes(b"half")
    add(folder)
    viewer.refusal()
    rewrite(folder / "a.nii", phantom())
    assert viewer.volume()["warnings"] == []
