"""The pixels on the canvas, against values read without any of the product's code."""

import io
import re

import nibabel
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_trace, grey, press, submit
from tests.servers import until
from tests.support import record, shared, small_chest, write_nifti

SIDES = {"axial": ["R", "L", "A", "P"], "coronal": ["R", "L", "S", "I"], "sagittal": ["A", "P", "S", "I"]}


def panes_of(page, shape, spacing):
    """Each plane's pane, and the axis of the volume that it moves along."""
    for axis, plane in enumerate(SIDES):
        yield axis, plane, Pane(page, plane, tuple(np.delete(shape, axis)), np.delete(spacing, axis)).loaded()


def error(pane, expected):
    return np.abs(pane.drawn() - expected).mean()


def open_scan(study, path):
    study.add(path)
    return study.read([record("t1", path.name)])


def test_a_real_ct_is_drawn_truly_in_all_three_planes(study):
    """The DICOM series is shown, and the expected values come from its NIfTI copy."""
    image = nibabel.as_closest_canonical(nibabel.load(shared("scans/lidc-idri-0001.nii.gz")))
    values, lesion = np.asarray(image.dataobj).T[::-1, ::-1, ::-1], (43, 366, 316)
    page = open_scan(study, shared("scans/lidc-idri-0001"))
    axial = Pane(page, "axial").loaded()
    axial.scroll_to(44)
    axial.click(*lesion[1:])
    page.mouse.move(0, 0)
    for axis, plane, pane in panes_of(page, values.shape, (2.5, 0.703125, 0.703125)):
        expect(pane.slice).to_have_text(f"{lesion[axis] + 1} / {values.shape[axis]}")
        expected = grey(values.take(lesion[axis], axis))
        assert error(pane, expected) < 2
        assert error(pane, expected[:, ::-1]) > 10
        assert error(pane, expected[::-1]) > 10
        assert pane.sides() == SIDES[plane]
        pane.hover(*np.delete(lesion, axis))
        expect(pane.value).to_have_text("99 HU")
        page.mouse.move(0, 0)
        press(page, "v")


@pytest.mark.parametrize("ratio", [1.5, 2])
def test_every_voxel_is_where_the_pointer_says_at_any_pixel_density(study, ratio):
    values = small_chest()
    values[:, 10:30, 10:30] = np.random.default_rng(1).integers(-900, 100, (12, 20, 20))
    scan = study.scan(values, spacing=(2.5, 0.6, 0.9))
    page = study.read([record("t1", scan)], page_options={"device_scale_factor": ratio})
    for axis, _, pane in panes_of(page, values.shape, (2.5, 0.6, 0.9)):
        assert error(pane, grey(values.take(values.shape[axis] // 2, axis))) < 3
    axial = Pane(page, "axial", (40, 48), (0.6, 0.9))
    axial.drag((20, 24), (10, 24), button="right")
    axial.drag((20, 24), (23, 29), button="middle")
    box = axial.root.bounding_box()
    # The block's edge has moved on screen, and the readout must have moved with it.
    canvas = axial.canvas()
    for x, y in [(0.3, 0.4), (0.5, 0.5), (0.62, 0.7)]:
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        value = int(axial.value.inner_text().split()[0].replace("−", "-"))
        row, column = int(y * canvas.shape[0]), int(x * canvas.shape[1])
        reach = int(30 * ratio)
        assert (
            np.abs(canvas[row - reach : row + reach, column - reach : column + reach] - grey(value)).min() < 1
        )


def test_a_tilted_uneven_scan_is_reformatted_as_the_server_does_it_and_says_so(study):
    page = open_scan(study, shared("scans/head-tilted-uneven"))
    admin = study.site.admin
    scan = admin.get("scans/?name=head-tilted-uneven")["results"][0]["id"]
    expect(page.get_by_text("Axial slices are tilted by 18.5°")).to_be_visible()
    assert Pane(page, "axial").loaded().sides() == ["R", "L", "AS", "PI"]
    for plane in ("coronal", "sagittal"):
        press(page, "v")
        index = int(Pane(page, plane).loaded().slice.inner_text().split()[0]) - 1
        png = admin.request("GET", f"scans/{scan}/slices/{plane}/{index}.png?center=-600&width=1500").content
        expected = np.array(Image.open(io.BytesIO(png)))
        assert error(Pane(page, plane, expected.shape), expected) < 1.5


def test_values_that_are_not_hounsfield_units_are_never_called_so(study):
    page = open_scan(study, shared("scans/enhanced-ct"))
    axial = Pane(page, "axial").loaded()
    axial.hover(256, 256)
    expect(axial.value).to_have_text(re.compile(r"^−?\d+$"))
    expect(page.get_by_text("The values are not Hounsfield units.")).to_be_visible()
    expect(page.locator(".viewer")).not_to_contain_text("HU")


def test_an_assumed_orientation_is_said_on_screen_with_what_is_known_of_the_patient(study):
    path, metadata = study.folder / "valid_9001_a_1.nii.gz", study.folder / "metadata.csv"
    nibabel.save(nibabel.Nifti1Image(small_chest()[::-1].T.astype("f4") + 1024, np.eye(4)), path)
    metadata.write_text(
        "VolumeName,RescaleSlope,RescaleIntercept,XYSpacing,ZSpacing,PatientAge,PatientSex,ConvolutionKernel\n"
        f'{path.name},1,-1024,"[0.8, 0.8]",2.5,036Y,F,Br40\n'
    )
    study.add(path, metadata=str(metadata))
    page = study.read([record("t1", path.name)])
    axial = Pane(page, "axial", (40, 48)).loaded()
    axial.scroll_to(3)
    assert error(axial, grey(small_chest()[2])) < 1.5
    assert axial.sides() == ["R?", "L?", "A?", "P?"]
    expect(page.get_by_text("Orientation is assumed")).to_be_visible()
    expect(axial.root).to_contain_text("Axial · 2.5 mm36 y F · Br40")


def test_a_slice_that_has_not_arrived_is_blank_and_the_other_planes_say_they_are_incomplete(study):
    held = []
    scan = study.scan(small_chest((48, 40, 48)))
    page = study.person()
    page.context.route("**/slabs/*/0", lambda route: held.append(route))
    study.assign([record("t1", scan)])
    page.goto("/read")
    axial = Pane(page, "axial", (40, 48))
    expect(page.get_by_text("Incomplete: 66% loaded")).to_have_count(2)
    press(page, "Home")
    expect(axial.root).to_contain_text("Loading slice 1…")
    expect(axial.root.locator("canvas")).to_be_hidden()
    press(page, "End")
    expect(axial.root.locator("canvas")).to_be_visible()
    held[0].continue_()
    axial.loaded()


def test_the_last_scan_is_never_left_beside_the_next_trace_and_submitting_waits_for_its_own(study):
    scans = [study.scan(name="1"), study.scan(small_chest()[:, :, ::-1], name="2")]
    page = study.person()
    held, other = [], study.site.admin.get(f"scans/?name={scans[1]}")["results"][0]["id"]
    page.context.route(f"**/scans/{other}/slabs/**", lambda route: held.append(route))
    study.assign([record("t1", scans[0]), record("t2", scans[1])])
    page.goto("/read")
    axial = Pane(page, "axial", (40, 48)).loaded()
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    press(page, "f")
    expect(axial.root).to_contain_text("Loading slice")
    expect(page.get_by_text("Waiting for the scan")).to_be_visible()
    expect(page.get_by_role("button", name="Submit and next")).to_be_disabled()
    assert not axial.canvas().any()
    until(lambda: page.title() and held)
    held[0].continue_()
    axial.loaded().scroll_to(3)
    assert error(axial, grey(small_chest()[2, :, ::-1])) < 1.5


def test_a_scan_fetched_ahead_is_shown_whole_and_only_its_damaged_chunk_is_fetched_again(study):
    values = small_chest((112, 40, 48))
    values[:, 10:30, 10:30] = np.random.default_rng(1).integers(-900, 100, (112, 1, 1))
    scans = [study.scan(name="1"), study.scan(values, name="2")]
    page, asked = study.person(), []
    other = study.site.admin.get(f"scans/?name={scans[1]}")["results"][0]["id"]

    def serve(route):
        asked.append(chunk := route.request.url.rpartition("/")[2])
        if chunk == "0":
            route.fulfill(body=b"damaged")
        else:
            route.continue_()

    page.context.route(f"**/scans/{other}/slabs/**", serve)
    study.assign([record("t1", scans[0]), record("t2", scans[1])])
    with page.expect_request(f"**/scans/{other}/regions/"):
        page.goto("/read")
    axial = Pane(page, "axial", (40, 48)).loaded()
    assert len(asked) == 7
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    expect(axial.slice).to_have_text("57 / 112")
    for key, number in (("Home", 1), ("End", 112)):
        press(axial.loaded().page, key)
        expect(axial.slice).to_have_text(f"{number} / 112")
        assert error(axial, grey(values[number - 1])) < 1.5
    assert asked[7:] == ["0?check=true"]


def test_a_damaged_chunk_or_a_changed_source_is_prepared_again_before_it_is_shown(study):
    scan = study.scan()
    page = study.read([record("t1", scan)])
    axial = Pane(page, "axial", (40, 48)).loaded()
    (found,) = study.site.admin.get(f"scans/?name={scan}")["results"]
    (slab,) = (study.site.home / "cache" / str(found["id"])).glob("*/0.slab")
    data = bytearray(slab.read_bytes())
    data[-6] ^= 1
    slab.write_bytes(data)
    page.reload()
    assert error(axial.loaded(), grey(small_chest()[6])) < 1.5
    assert slab.read_bytes() != data

    write_nifti(study.folder / scan, small_chest()[:, ::-1])
    page.reload()
    expect(page.get_by_text("The source file changed")).to_be_visible()
    axial.loaded().scroll_to(3)
    assert error(axial, grey(small_chest()[2, ::-1])) < 1.5


def test_values_between_0_and_1_open_in_a_window_of_their_own(study):
    path = write_nifti(study.folder / f"{study.name}.nii.gz", (small_chest() + 1000).astype("f4") / 2000)
    page = study.read([record("t1", study.add(path, trust_header=True))])
    axial = Pane(page, "axial", (40, 48)).loaded()
    axial.hover(24, 20)
    expect(axial.value).to_have_text("0.52")
    expect(page.get_by_test_id("window")).to_have_text("W 0.8 L 0.4")
