import pytest
from playwright.sync_api import expect

from tests.browser.screen import Pane, expect_saved, expect_trace, press, retype, select_phrase, stage, submit
from tests.support import record, shared

OBSERVATION = "🫁 **Lungs:** a spiculated lesion lies in the right lung."


def pins(item):
    return [pin for verdict in item["reviews"][-1]["verdicts"] for pin in verdict["pins"]]


def test_a_pin_survives_edits_restores_the_view_is_reused_and_is_exported(study):
    scan = study.add(shared("scans/lidc-idri-0001.nii.gz"))
    page = study.read([record(name, scan, observation=OBSERVATION) for name in ("t1", "t2", "t3")])
    axial, card = Pane(page, "axial").loaded(), stage(page, "Observation")
    axial.scroll_to(44)
    select_phrase(page, "Observation", "spiculated lesion")
    press(page, "p")
    axial.click(366, 316)
    page.mouse.move(0, 0)
    press(page, "a e")
    retype(page, "Observation", "a spic", "there is a solid, spic")
    retype(page, "Observation", "right", "left")
    press(page, "Escape 3 a a")
    expect_saved(page)
    page.reload()
    expect(card.locator(".pinned")).to_have_text(["spiculated lesion"])

    axial.loaded()
    press(page, "1 v")
    card.get_by_role("button", name="slice 44").click()
    expect(axial.root).to_have_attribute("data-main", "true")
    expect(axial.slice).to_have_text("44 / 133")
    expect(axial.root.get_by_test_id("window")).to_have_text("W 1500 L −600")
    submit(page)

    expect_trace(page, "t2")
    earlier = page.get_by_role("button", name="“spiculated lesion” slice 44")
    # The correction on offer is another text, so what is selected in it is no phrase of this one.
    select_phrase(page, "Observation", "lesion", within=".stage-verdict")
    press(page, "p")
    earlier.click()
    remove = page.get_by_role("button", name="Remove the pin")
    expect(remove).to_be_visible()
    expect(page.locator(".pinned")).to_have_count(0)
    remove.click()
    select_phrase(page, "Observation", "lesion")
    press(page, "p")
    earlier.click()
    press(page, "f a f")
    submit(page)
    expect_trace(page, "t3")

    items = study.items()
    (first,), (again,) = pins(items["t1"]), pins(items["t2"])
    assert (first["phrase"], again["phrase"]) == ("spiculated lesion", "lesion")
    assert first["points_lps_mm"] == again["points_lps_mm"]
    assert first["points_lps_mm"][0] == pytest.approx([56.2, 85.6, -117.5], abs=0.35)
    # The file's axes run toward the left, the front and the head.
    assert first["source_voxels"] == [[316, 511 - 366, 132 - 43]]


def test_a_phrase_is_pinned_to_a_new_measurement_or_to_one_already_made(study):
    page = study.read()
    axial = Pane(page, "axial", (40, 48)).loaded()
    press(page, "m")
    axial.drag((5, 5), (20, 25))
    select_phrase(page, "Task", "task")
    press(page, "p")
    axial.root.get_by_role("button", name="20.0 mm").click()
    axial.click(35, 40)
    stage(page, "Task").get_by_role("button", name="20 mm").click()
    expect(Pane(page, "sagittal").slice).to_have_text("16 / 48")
    select_phrase(page, "Answer", "answer")
    press(page, "p o")
    axial.drag((30, 10), (30, 15))
    select_phrase(page, "Reasoning", "reason")
    press(page, "p")
    axial.click(8, 30)
    stage(page, "Reasoning").get_by_role("button", name="Remove the pin").click()
    press(page, "f")
    submit(page)
    expect_trace(page, "t2")
    length, region = pins(study.items()["t1"])
    assert (length["phrase"], length["length_mm"]) == ("task", pytest.approx(20, abs=0.1))
    assert (region["phrase"], region["radius_mm"]) == ("answer", pytest.approx(4, abs=0.1))


def test_a_pin_keeps_its_phrase_under_real_keys_in_a_stage_with_crlf_or_the_reader_is_told(study):
    text = "Lungs:\r\n\r\nClear apex.\r\nA nodule of 31 mm.\r\nNo fluid."
    page = study.read([record(name, study.scan(), task=text) for name in ("t1", "t2")])
    axial, card = Pane(page, "axial", (40, 48)).loaded(), stage(page, "Task")
    for phrase, column in (("31 mm", 10), ("apex", 20)):
        select_phrase(page, "Task", phrase)
        press(page, "p")
        axial.click(20, column)
    select_phrase(page, "Task", "31")
    press(page, "e ArrowRight Backspace Backspace 2 9 ArrowLeft ArrowLeft")
    page.keyboard.type("about ")
    press(page, "Home Shift+End Control+x Control+z Control+x Control+End Control+v Escape 4")
    expect(card.locator(".pinned")).to_have_text(["apex", "29", "mm"])
    select_phrase(page, "Task", "apex")
    press(page, "k e Delete Escape a a a")
    expect(card).to_contain_text("The pinned phrase “apex” is no longer in the text.")
    expect(page.get_by_role("button", name="Submit and next")).to_be_disabled()
    select_phrase(page, "Task", "Clear")
    card.get_by_role("button", name="Pin the selected words instead").click()
    submit(page)
    expect_trace(page, "t2")
    item = study.items()["t1"]
    assert [pin["phrase"] for pin in pins(item)] == ["Clear", "29 mm"]
    assert item["stages"][0]["final"] == "Lungs:\r\n\r\nClear .\r\n\r\nNo fluid.A nodule of about 29 mm."
