import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Study
from tests.browser.screen import Pane, expect_trace, grey, press, submit
from tests.support import record, small_chest, write_nifti

SHAPE, SPACING = (40, 48), (0.8, 0.8)


@pytest.fixture(scope="module")
def two_scans(site, tmp_path_factory):
    study, values = Study(site, tmp_path_factory.mktemp("tools"), None, "tools"), small_chest()
    values[7, 10:14, 10:14], values[5, 20:24, 10:14] = 900, -700
    scans = [study.scan(values), study.scan(name="2")]
    study.load([record("t1", scans[0]), record("t2", scans[0]), record("t3", scans[1])])
    return study.name


@pytest.fixture
def axial(study, two_scans):
    page = study.read(dataset=two_scans)
    return Pane(page, "axial", SHAPE, SPACING).loaded()


def test_presets_drag_and_invert_change_the_greys_as_the_label_says(axial):
    page, label = axial.page, axial.root.get_by_test_id("window")
    for key, center, width in [("1", 40, 400), ("3", 480, 2500), ("4", 40, 80)]:
        press(page, key)
        expect(label).to_have_text(f"W {width} L {center}")
        assert axial.drawn()[30, 20] == pytest.approx(grey(40, center, width), abs=1)
    axial.drag((10, 10), (13, 30))
    width, center = map(int, re.findall(r"\d+", label.inner_text()))
    assert width > 80 and center > 40
    press(page, "i")
    expect(label).to_contain_text("Inverted")
    assert axial.drawn()[30, 20] == pytest.approx(255 - grey(40, center, width), abs=1)


def test_a_projection_takes_the_highest_or_lowest_value_in_its_slab(axial):
    for name, bright, dark in [("MIP", "900 HU", "40 HU"), ("MinIP", "40 HU", "−700 HU")]:
        press(axial.page, "t")
        expect(axial.root).to_contain_text(f"Axial · {name} 12.5 mm")
        for voxel, text in [((12, 12), bright), ((22, 12), dark)]:
            axial.hover(*voxel)
            expect(axial.value).to_have_text(text)
    axial.click(22, 12)
    expect(axial.slice).to_have_text("6 / 12")


def test_the_ruler_is_true_in_each_plane_and_the_region_gives_the_mean(axial):
    page, coronal = axial.page, Pane(axial.page, "coronal", (12, 48), (2.5, 0.8))
    press(page, "m")
    axial.drag((5, 5), (20, 25))
    expect(axial.root).to_contain_text("20.0 mm")
    press(page, "m")
    coronal.drag((2, 10), (8, 20))
    expect(coronal.root).to_contain_text("17.0 mm")
    press(page, "Delete")
    expect(coronal.root).not_to_contain_text("17.0 mm")
    axial.scroll_to(3)
    expect(axial.root).not_to_contain_text("20.0 mm")
    press(page, "o")
    axial.drag((27, 32), (27, 33.6))
    expect(axial.root).to_contain_text("600 ± 0 HU")


def test_a_trackpad_scrolls_gently_and_a_pinch_zooms(axial):
    wheel = "(pane, steps) => steps.forEach((step) => pane.dispatchEvent(new WheelEvent('wheel', step)))"
    axial.root.evaluate(wheel, [{"deltaY": 6}] * 9)
    expect(axial.slice).to_have_text("10 / 12")
    before, (x, y) = axial.canvas(), axial.at(20, 24)
    axial.root.evaluate(wheel, [{"deltaY": -20, "ctrlKey": True, "clientX": x, "clientY": y}])
    expect(axial.slice).to_have_text("10 / 12")
    assert (axial.canvas() > 200).sum() / (before > 200).sum() == pytest.approx(np.exp(0.4), rel=0.03)
    press(axial.page, "Space")
    assert np.array_equal(axial.canvas(), before)


def test_cine_plays_until_the_reader_scrolls_and_any_view_can_be_enlarged(axial):
    page = axial.page
    press(page, "n")
    expect(axial.slice).not_to_have_text("7 / 12")
    press(page, "Home")
    expect(page.get_by_role("button", name="Cine")).to_have_attribute("aria-pressed", "false")
    sagittal = Pane(page, "sagittal").root
    sagittal.dblclick()
    assert sagittal.bounding_box()["width"] > 2 * axial.root.bounding_box()["width"]
    press(page, "l")
    expect(page.locator("canvas")).to_have_count(1)


def test_the_view_stays_between_traces_of_a_scan_and_starts_afresh_on_the_next(axial):
    page = axial.page
    press(page, "ArrowDown 1 + f")
    before = axial.canvas()
    submit(page)
    expect_trace(page, "t2")
    expect(axial.slice).to_have_text("8 / 12")
    assert np.array_equal(axial.canvas(), before)
    expect(page.get_by_text("Next scan ready")).to_be_visible()
    press(page, "f")
    submit(page)
    expect_trace(page, "t3")
    expect(axial.slice).to_have_text("7 / 12")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 400 L 40")


def test_another_reconstruction_opens_at_the_same_place_and_is_marked_as_another(study):
    write_nifti(study.folder / "valid_9002_a_1.nii.gz")
    write_nifti(study.folder / "valid_9002_a_2.nii.gz", small_chest((24, 40, 48)), (1.25, 0.8, 0.8))
    study.add(study.folder)
    page = study.read([record("t1", "valid_9002_a_1.nii.gz")])
    axial = Pane(page, "axial", SHAPE).loaded()
    axial.scroll_to(4)
    press(page, "d")
    expect(axial.slice).to_have_text("7 / 24")
    expect(axial.root).to_contain_text("valid_9002_a_2.nii.gz")
    page.get_by_role("button", name="Back to valid_9002_a_1.nii.gz").click()
    expect(axial.slice).to_have_text("4 / 12")


def test_a_second_window_follows_the_trace_takes_keys_and_hands_the_viewer_back(axial):
    page = axial.page
    with page.expect_popup() as opened:
        press(page, "w")
    second = Pane(opened.value, "axial", SHAPE, SPACING).loaded()
    expect(page.locator("canvas")).to_have_count(0)
    second.scroll_to(8)
    second.hover(12, 12)
    expect(second.value).to_have_text("900 HU")
    assert second.drawn()[22, 12] == pytest.approx(grey(40), abs=1)
    for trace in ("t2", "t3"):
        press(second.page, "f")
        submit(page)
        expect_trace(page, trace)
    expect(second.root).to_contain_text("tools_2.nii.gz")
    second.page.close(run_before_unload=True)
    expect(axial.loaded().root).to_contain_text("tools_2.nii.gz")


def test_the_second_window_closes_with_the_page_that_draws_it(axial):
    with axial.page.expect_popup() as opened:
        press(axial.page, "w")
    with opened.value.expect_event("close"):
        axial.page.reload()
    assert opened.value.is_closed()
