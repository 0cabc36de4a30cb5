"""The text drives the viewer."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.anatomy.masks import SPACING, chest, write_mask
from tests.browser.screen import Pane, expect_trace, press, select_phrase, stage, submit
from tests.scans.builders import write_nifti_as
from tests.support import record, shared


def link(page, words):
    return page.locator(".anatomy", has_text=words).first


def test_a_click_on_left_lung_outlines_the_lung_that_holds_a_real_lesion(study):
    scan = study.add(shared("scans/lidc-idri-0001"))
    said = "A 12 mm mass lies in the left lung. The right lower lobe is clear. The liver is normal."
    page = study.read([record("one", scan, observation=said), record("two", scan)])
    axial = Pane(page, "axial").loaded()
    press(page, "1")
    link(page, "left lung").click()
    expect(axial.root).to_contain_text("Left lung, computed from the scan.")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 1500 L −600")
    expect(link(page, "liver")).to_have_count(0)
    press(page, "Shift+B")
    expect(axial.slice).to_have_text("67 / 133")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 400 L 40")

    press(page, "Shift+O")
    axial.scroll_to(44)
    outline, (x, y) = axial.root.locator(".outline.current path").bounding_box(), axial.at(366, 316)
    assert axial.at(256, 240)[0] < outline["x"] < x < outline["x"] + outline["width"]
    assert outline["y"] < y < outline["y"] + outline["height"]
    axial.hover(366, 316)
    expect(axial.root.get_by_test_id("structure")).to_have_text("Left lung")

    press(page, "a / /")
    expect(axial.root).to_contain_text(
        "Right lung, computed from the scan. There is no mask of the right lower"
    )
    press(page, "Space")
    axial.scroll_to(44)
    observation = stage(page, "Observation")
    select_phrase(page, "Observation", "right lower lobe")
    press(page, "p")
    axial.click(366, 316)
    expect(observation).to_contain_text("The text says “right lower lobe”, but the pin is in the left lung.")
    select_phrase(page, "Observation", "mass")
    press(page, "p m")
    axial.drag((366, 294), (366, 338))
    observation.get_by_role("button", name="Change to “31 mm”").click()
    expect(observation.get_by_role("button", name="Change to “left lung”")).to_be_visible()
    press(page, "Shift+P")
    expect(observation.locator(".pin-fault")).to_have_count(0)

    page.reload()
    axial.loaded()
    expect(observation.locator(".not-shown")).to_have_count(0)
    press(page, "a a a")
    submit(page)
    expect_trace(page, "two")
    [review] = study.items()["one"]["reviews"]
    assert review["verdicts"][1]["text"].startswith(
        "A 31 mm mass lies in the left lung. The left lung is clear."
    )
    assert review["verdicts"][1]["reasons"] == ["wrong_severity", "wrong_location"]
    shown = {one["window"]: one["slices"] for one in review["coverage"]["shown"]}
    assert any(first <= 44 <= last for first, last in shown["lung"])
    assert review["coverage"]["shares"]["bone"] == 0


def test_a_row_goes_to_its_lobe_its_candidates_and_then_its_pin(study):
    values, labels = chest()
    name = f"{study.name}.nii.gz"
    nodules = (labels >= 10).astype(np.uint8)
    nodules[24:26, 38:41, 58:61] = 2
    write_nifti_as(study.folder / name, values, SPACING)
    write_mask(study.folder / "ts_seg/ts_total" / name, labels)
    write_mask(study.folder / "ts_seg/ts_lung_nodules" / name, nodules)
    study.add(study.folder)
    said = "A nodule lies in the left upper lobe. The liver is normal."
    page = study.read([record("one", name, observation=said)], read="findings-first", show_flags=True)
    axial = Pane(page, "axial", (60, 80)).loaded()
    expect(link(page, "left upper lobe")).to_be_visible()
    press(page, "/")
    expect(axial.root).to_contain_text("Left upper lobe, from a mask.")
    expect(axial.slice).to_have_text(re.compile("^1[34] / 44"))
    press(page, "Shift+N")
    expect(axial.root).to_contain_text("Automatic nodule candidate 1 of 1.")
    expect(axial.slice).to_have_text(re.compile("^2[56] / 44"))
    press(page, "Space p")
    axial.click(39, 59)
    pinned = axial.slice.inner_text()
    page.get_by_role("button", name="Change to “left lower lobe”").click()
    expect(page.get_by_text("You: left lower lobe")).to_be_visible()
    axial.scroll_to(20)
    press(page, "/")
    expect(axial.slice).to_have_text(pinned)

    press(page, "f")
    note = page.get_by_text("You have not yet seen the liver in the soft tissue window.")
    expect(note).to_be_visible()
    expect(page.get_by_role("button", name="Read the traces")).to_be_enabled()
    link(page, "liver").click()
    expect(note).to_have_count(0)
    expect(axial.root.get_by_role("img", name=re.compile("1 in the soft tissue window"))).to_be_visible()
