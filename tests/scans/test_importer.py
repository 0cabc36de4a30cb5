import json

import numpy as np
import pytest
from django.core.management import call_command

from cortex_review.common.errors import UserError
from cortex_review.jobs.models import Job
from cortex_review.scans import importer
from cortex_review.scans.ct_rate import report_sections
from cortex_review.scans.models import Scan
from tests.scans.builders import phantom, report_row, write_csv, write_dicom, write_nifti_as
from tests.scans.viewing import add, scan


def test_adding_a_folder_prepares_nothing_and_changes_no_source(db, folder, settings, capsys):
    write_nifti_as(folder / "deep" / "a.nii.gz", phantom())
    write_dicom(folder / "b", phantom())
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    call_command("add_scans", str(folder), "--json")
    assert json.loads(capsys.readouterr().out) == {
        "added": 2,
        "updated": 0,
        "unchanged": 0,
        "failed": 0,
        "masks": 0,
        "problems": [],
    }
    assert dict(Scan.objects.values_list("name", "status")) == {"a.nii.gz": "found", "b": "found"}
    assert not Job.objects.filter(kind="prepare_scan").exists()
    assert not (settings.HOME / "cache").exists()
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


def test_adding_again_keeps_what_was_prepared(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    viewer.volume()
    assert add(folder) == {"added": 0, "updated": 0, "unchanged": 1, "failed": 0, "masks": 0, "problems": []}
    assert viewer.ask("volume/").status_code == 200


def test_a_scan_that_a_record_already_names_keeps_its_row(viewer, folder):
    Scan.named("a.nii").save()
    assert viewer.refusal() == "No file called a.nii has been added."
    assert add(write_nifti_as(folder / "a.nii", phantom()))["added"] == 1
    assert np.array_equal(viewer.values(), phantom())


@pytest.mark.parametrize(
    ("child", "cause"), [("", "no NIfTI file or DICOM series"), ("x", "no file or folder")]
)
def test_a_path_without_scans_is_an_error(db, folder, child, cause):
    (folder / "notes.txt").write_text("Nothing here.")
    with pytest.raises(UserError, match=cause):
        add(folder / child)


def test_of_two_different_files_with_one_name_neither_is_guessed(viewer, folder):
    paths = [write_nifti_as(folder / str(seed) / "a.nii", phantom(seed=seed)) for seed in (1, 2)]
    [problem] = add(folder)["problems"]
    assert all(str(path) in problem["cause"] for path in paths)
    assert "Different files are called a.nii" in viewer.refusal()
    add(paths[1])
    assert np.array_equal(viewer.values(), phantom(seed=2))


def test_identical_copies_are_no_clash(db, folder):
    for place in "xy":
        write_nifti_as(folder / place / "a.nii", phantom())
    assert add(folder) == {"added": 1, "updated": 0, "unchanged": 0, "failed": 0, "masks": 0, "problems": []}


def test_two_patients_folders_with_one_name_clash(viewer, folder):
    for seed in (1, 2):
        write_dicom(folder / str(seed) / "DICOM", phantom(seed=seed))
    add(folder)
    assert "Different files are called DICOM" in viewer.refusal()


def test_a_scan_in_use_gives_way_only_to_replace(viewer, folder):
    add(write_nifti_as(folder / "1" / "a.nii", phantom(seed=1)))
    newcomer = write_nifti_as(folder / "2" / "a.nii", phantom(seed=2))
    assert "--replace" in add(newcomer)["problems"][0]["cause"]
    assert np.array_equal(viewer.values(), phantom(seed=1))
    assert add(newcomer, replace=True)["updated"] == 1
    assert np.array_equal(viewer.values(), phantom(seed=2))


def test_a_moved_folder_is_followed(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    assert add(folder.rename(folder.with_name("moved")))["problems"] == []
    assert np.array_equal(viewer.values(), phantom())


def test_the_non_chest_list_excludes_scans_until_an_admin_includes_them(viewer, folder, tmp_path):
    for name in ("head.nii", "chest.nii"):
        write_nifti_as(folder / name, phantom())
    (tmp_path / "no_chest.txt").write_text("dataset/valid/head.nii\n")
    add(folder, non_chest=tmp_path / "no_chest.txt")
    add(folder)
    assert "Not of the chest" in viewer.refusal("head.nii")
    assert scan("chest.nii").status == "found"
    viewer.client.post(f"/api/v1/scans/{scan('head.nii').pk}/exclude/", {"reason": ""})
    assert np.array_equal(viewer.values("head.nii"), phantom())


def test_an_excluded_scan_is_no_longer_served_even_from_the_cache(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    content = viewer.volume()["content"]
    viewer.client.post(f"/api/v1/scans/{scan().pk}/exclude/", {"reason": "Mirrored."})
    assert viewer.refusal() == "Mirrored."
    assert viewer.ask(f"slabs/{content}/0").status_code == 409


def test_a_report_is_attached_without_its_empty_sections_and_is_not_served_with_the_scan(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    viewer.volume()
    add(folder, reports=write_csv(folder / "reports.csv", [report_row("a.nii", 'A "spiculated",\nmass.')]))
    assert report_sections(scan().report) == [
        {"title": "Technique", "text": "Without contrast."},
        {"title": "Findings", "text": 'A "spiculated",\nmass.'},
        {"title": "Impression", "text": "Nodule."},
    ]
    assert scan().status == "ready"
    assert b"spiculated" not in viewer.ask("volume/").content + viewer.ask("").content


@pytest.mark.parametrize("option", ["reports", "non_chest"])
def test_a_list_that_names_no_known_scan_is_reported(db, folder, option):
    write_nifti_as(folder / "a.nii", phantom())
    [problem] = add(folder, **{option: write_csv(folder / "list.csv", [report_row("train_1")])})["problems"]
    assert (problem["name"], "names no scan" in problem["cause"]) == ("list.csv", True)


def test_a_scan_named_by_an_import_while_headers_are_read_gets_its_file(viewer, folder, monkeypatch):
    find_scans = importer.find_scans

    def meanwhile(*arguments):
        Scan.named("a.nii").save()
        return find_scans(*arguments)

    monkeypatch.setattr(importer, "find_scans", meanwhile)
    assert add(write_nifti_as(folder / "a.nii", phantom()))["added"] == 1
    assert np.array_equal(viewer.values(), phantom())


def test_new_scans_are_stored_many_to_a_query(db, folder, django_assert_max_num_queries):
    for number in range(60):
        write_nifti_as(folder / f"{number}.nii", phantom())
    with django_assert_max_num_queries(25):
        assert add(folder)["added"] == 60


def test_parts_of_a_series_that_are_added_one_by_one_are_reported(viewer, folder):
    (folder / "two").mkdir()
    for file in write_dicom(folder / "one", phantom())[4:]:
        file.rename(folder / "two" / file.name)
    add(folder / "one")
    assert "same series UID as one" in add(folder / "two")["problems"][0]["cause"]
    add(folder)
    assert np.array_equal(viewer.values("one"), phantom())
