import json
import shutil

import nibabel
import numpy as np
import pytest
from django.core.management import call_command

from cortex_review.batches.needed_scans import needed_scans
from cortex_review.common.errors import UserError
from cortex_review.scans import cache
from cortex_review.scans.models import Mask
from tests.anatomy.masks import (
    KNOWN,
    NODULE,
    SPACING,
    add_mask,
    chest,
    located,
    point_of,
    ready,
    regions,
    turned,
    write_mask,
)
from tests.reviews.work import make_batch, ok
from tests.scans.builders import LAYOUTS, metadata_row, write_csv, write_ct_rate, write_dicom, write_nifti_as
from tests.scans.viewing import Viewer, add, scan
from tests.support import record, run_queued_jobs, shared

VALUES, LABELS = chest()
NAME = "valid_1_a_1.nii.gz"
CT_RATE_LAYOUT = ((0, 1, 2), (True, False, False))


@pytest.fixture
def case(db, folder):
    add(write_nifti_as(folder / "case.nii.gz", VALUES, SPACING))


def assert_true_lobe(viewer, name=None):
    lobe = regions(viewer, name)["left lower lobe"]
    assert lobe["centre"] == pytest.approx(point_of(*np.argwhere(LABELS == 11).mean(axis=0)), abs=0.02)
    assert lobe["millilitres"] == pytest.approx((LABELS == 11).sum() * 0.08)


def ct_rate_mask(root, task, labels):
    path = root / f"dataset/ts_seg/{task}/valid_fixed/valid_1/valid_1_a" / NAME
    return write_mask(path, labels, layout=CT_RATE_LAYOUT, form="qform")


@pytest.mark.parametrize(("source", "mask", "answers"), KNOWN)
def test_the_known_answers_of_real_masks(viewer, source, mask, answers):
    add(shared(source))
    assert add_mask(shared(mask), scan().name)["added"] == 1
    found, grid = regions(viewer), viewer.volume()["grids"]["axial"]
    voxel = abs(np.linalg.det([grid["right"], grid["down"], grid["step"]])) / 1000
    for name, (voxels, centre) in answers.items():
        assert found[name]["centre"] == pytest.approx(centre, abs=0.06)
        assert voxels is None or round(found[name]["millilitres"] / voxel) == voxels


@pytest.mark.parametrize("at", range(0, 48, 7))
def test_a_real_mask_is_placed_by_its_own_geometry(viewer, folder, at):
    add(turned(shared(KNOWN[0][0]), folder / "ct.nii.gz", LAYOUTS[at]))
    add_mask(turned(shared(KNOWN[0][1]), folder / "total.nii.gz", LAYOUTS[(5 * at + 11) % 48]))
    assert regions(viewer)["spleen"]["centre"] == pytest.approx((112.8, -122.6, 148.8), abs=0.06)
    assert [one["instead_of"] for one in located(viewer, "right upper lobe")] == ["right upper lobe"]


def test_a_mask_on_a_finer_grid_fits_a_dicom_scan(viewer, folder, tmp_path):
    write_dicom(folder / "case", VALUES, SPACING)
    add(folder)
    finer = LABELS.repeat(2, axis=2)
    add_mask(write_nifti_as(tmp_path / "case_seg.nii", finer, (5, 4, 2), LAYOUTS[29], dtype="<f4"))
    assert_true_lobe(viewer)


def test_a_folder_of_structures_and_a_lone_one(viewer, case, folder):
    write_mask(folder / "segmentations/lung_lower_lobe_left.nii.gz", LABELS == 11)
    write_mask(folder / "segmentations/spleen.nii.gz", LABELS == 1)
    add_mask(folder / "segmentations")
    assert_true_lobe(viewer)
    add_mask(write_mask(folder / "liver.nii.gz", LABELS == 5))
    assert set(regions(viewer)) == {"left lower lobe", "left lung", "liver"}


def swapped(labels):
    return np.array([*range(10), 12, 14, 10, 13, 11], np.uint8)[labels]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (LABELS[:, :, ::-1], "mirrored"),
        (swapped(LABELS), "mirrored"),
        ((LABELS == 14)[:, :, ::-1] * 14, "mirrored"),
        (np.where(LABELS == 14, 11, 0), "mirrored"),
        (np.roll(LABELS, 20, axis=0), "lungs are not air"),
        (np.pad(LABELS, ((90, 0), (0, 0), (0, 0))), "nothing inside the scan"),
        (LABELS * 0 + (LABELS == 5), "no label table"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused_with_the_cause(case, folder, labels, cause):
    with pytest.raises(UserError, match=f"case_seg.nii.gz.*{cause}"):
        add_mask(write_mask(folder / "case_seg.nii.gz", labels))
    assert not Mask.objects.exists()


def test_a_real_mask_that_is_mirrored_or_of_another_patient_is_refused(db, folder):
    add(shared(KNOWN[0][0]))
    image = nibabel.load(shared(KNOWN[0][1]))
    nibabel.save(nibabel.Nifti1Image(image.dataobj[::-1], image.affine), folder / "mirrored.nii.gz")
    for path, cause in ((folder / "mirrored.nii.gz", "mirrored"), (shared(KNOWN[2][1]), "another scan")):
        with pytest.raises(UserError, match=cause):
            add_mask(path, "ct.nii.gz")


def test_what_is_no_mask_or_has_no_scan_is_refused(case, folder, tmp_path):
    whole = write_mask(tmp_path / "elsewhere/whose.nii.gz", LABELS)
    (cut := folder / "case_cut.nii.gz").write_bytes(whole.read_bytes()[:-200])
    for path, name, cause in [
        (whole, "", "No scan is named like"),
        (whole, "typo", "no scan called typo"),
        (shutil.copy(folder / "case.nii.gz", folder / "case_2.nii.gz"), "", "is not a mask"),
        (cut, "", "cut short"),
    ]:
        with pytest.raises(UserError, match=cause):
            add_mask(path, name)


@pytest.mark.parametrize("order", ["together", "masks first", "scans first", "scans' folder"])
def test_ct_rates_masks_are_found_in_any_order(viewer, folder, order):
    write_ct_rate(folder, NAME, VALUES, "corrected", SPACING)
    if order == "scans first":
        add(folder)
        assert regions(viewer)["left lung"]["source"] == "computed"
    mask = ct_rate_mask(folder, "ts_total", LABELS)
    before = mask.stat().st_mtime_ns
    if order == "masks first":
        assert add(folder / "dataset/ts_seg")["masks_added"] == 1
    add(folder / "dataset/valid_fixed" if order == "scans' folder" else folder)
    assert_true_lobe(viewer)
    cache.drop(scan())
    assert_true_lobe(viewer)
    assert ("masks_added" in add(folder), mask.stat().st_mtime_ns) == (False, before)


def test_the_first_release_takes_a_mask_only_of_its_own_shape(viewer, folder):
    write_ct_rate(folder, NAME, VALUES, "original", SPACING)
    ct_rate_mask(folder, "ts_total", LABELS)
    write_csv(table := folder / "metadata.csv", [metadata_row(NAME, VALUES, SPACING)])
    add(folder, metadata=table)
    assert_true_lobe(viewer)
    ct_rate_mask(folder, "ts_total", LABELS[1:])
    assert regions(viewer)["left lung"]["source"] == "computed"
    [mask] = ok(viewer.client.get("/api/v1/masks/", {"scan": NAME}))["results"]
    assert "80×60×43 voxels where the scan has 80×60×44" in mask["cause"]


def test_candidates_are_hidden_with_the_other_automated_signals(api, viewer, folder, first):
    write_ct_rate(folder, NAME, VALUES, "corrected", SPACING)
    nodules = (LABELS >= 10).astype(np.uint8)
    nodules[24:26, 38:41, 58:61] = 2
    ct_rate_mask(folder, "ts_lung_nodules", nodules)
    ct_rate_mask(folder, "ts_pleural_pericard_effusion", LABELS * 0)
    add(folder)
    [candidate] = ready(viewer, "locate/?text=nodule in the left lung")["candidates"]
    assert candidate["centre"] == pytest.approx(NODULE, abs=3)
    assert not Mask.objects.exclude(cause="").exists()
    batch, reader = make_batch([first], [record("one", NAME)]), Viewer(api(first))
    for shown in (False, True):
        batch.show_flags = shown
        batch.save()
        found = ready(reader, "regions/")
        assert len(found["candidates"]) == shown
        assert reader.ask(f"maps/{found['version']}/candidates").status_code == (200 if shown else 404)


def test_an_admin_adds_and_removes_a_mask(viewer, case, folder, settings):
    settings.SCAN_ROOTS = [str(folder)]
    path = write_mask(folder / "total.nii.gz", LABELS)
    assert viewer.client.post("/api/v1/masks/add/", {"path": str(folder.parent)}).status_code == 400
    assert viewer.client.post("/api/v1/masks/add/", {"path": str(path)}).status_code == 202
    run_queued_jobs()
    assert_true_lobe(viewer)
    assert viewer.client.delete(f"/api/v1/masks/{Mask.objects.get().pk}/").status_code == 204
    assert "left lower lobe" not in regions(viewer)
    assert path.exists()


def test_the_command_reports_each_mask_that_it_refuses(case, folder, capsys):
    write_mask(folder / "masks/case_total.nii.gz", LABELS)
    write_mask(folder / "masks/case_flipped.nii.gz", LABELS[:, :, ::-1])
    call_command("add_masks", str(folder / "masks"), "--json")
    result = json.loads(capsys.readouterr().out)
    assert (result["added"], [one["name"] for one in result["problems"]]) == (1, ["case_flipped.nii.gz"])


def test_a_batch_lists_the_masks_that_it_lacks(folder, first):
    batch = make_batch([first], [record("one", NAME)])
    add(ct_rate_mask(folder, "ts_total", LABELS))
    assert needed_scans(batch, masks=True)["files"][-2:] == [
        f"dataset/ts_seg/{task}/valid_fixed/valid_1/valid_1_a/{NAME}"
        for task in ("ts_lung_nodules", "ts_pleural_pericard_effusion")
    ]
    assert not [one for one in needed_scans(batch)["files"] if "ts_seg" in one]
