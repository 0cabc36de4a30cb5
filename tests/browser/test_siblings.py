"""MedRCube and DDx-TRACE, from the upload to the export and the measures."""

import io
import json
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.screen import expect_saved, expect_trace, press, stage, submit
from tests.runs.releases import CASES, CUBE, MANIFEST, sample
from tests.support import shared


def upload(study, release, run):
    page = study.person("admin")
    page.goto("/traces")
    page.get_by_role("button", name="Import traces").click()
    page.get_by_label("Folder", exact=True).set_input_files(shared(release))
    page.get_by_role("dialog").get_by_label("Dataset").fill(study.name)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text(re.compile(r"\d+ added, .* pictures"))).to_be_visible()
    page.goto(f"/runs?dataset={study.name}")
    page.get_by_role("button", name="Import a run").click()
    page.locator("input[type=file]").set_input_files(shared(run))
    page.get_by_role("dialog").get_by_label("Name").fill("model")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text(re.compile(r"\d+ added"))).to_be_visible()
    page.get_by_role("button", name="Done").click()
    return page


def read(study, page, dataset, *ids, **options):
    body = {
        "name": dataset,
        "filter": {"dataset": dataset, "ids": ids},
        "reviewers": [study.reader],
        **options,
    }
    study.batch = study.site.admin.post("batches/", body)["id"]
    page.goto(f"/read?batch={study.batch}")
    expect_trace(page, ids[0])


def test_a_medrcube_item_is_corrected_pinned_and_exported_and_its_run_measured(study):
    page = upload(study, CUBE, "samples/medrcube/run/results.json")
    page.get_by_role("button", name="Chest · X-ray · Disease Diagnosis").click()
    expect(page.get_by_role("dialog").get_by_text("It shows a mass, so B")).to_be_visible()

    read(study, page, study.name, "InventedOpen_0000", "InventedOpen_0001")
    picture, source = (
        page.get_by_role("region", name="Picture").locator("img"),
        Image.open(shared(CUBE) / "InventedOpen/pictures/us1.png"),
    )
    press(page, "a")
    stage(page, "Reference answer").get_by_role("button", name="(A) CT").click()
    page.get_by_role("button", name="Finding is not there").click()
    expect(page.get_by_role("button", name="Submit and next")).to_be_enabled()
    drawn = (
        Image.open(io.BytesIO(picture.screenshot())).convert("L").resize(source.size, Image.Resampling.BOX)
    )
    assert np.abs(np.asarray(drawn, float) - np.asarray(source.convert("L"))).mean() < 4
    expect(page.locator(".viewer")).not_to_contain_text(re.compile(r"\b(HU|mm|[RL])\b"))
    press(page, "p")
    box = picture.bounding_box()
    page.mouse.click(
        box["x"] + box["width"] * 10.5 / source.width, box["y"] + box["height"] * 20.5 / source.height
    )
    expect(page.get_by_role("button", name="10, 20 px")).to_be_visible()
    submit(page)
    expect_trace(page, "InventedOpen_0001")

    item = sample(f"{CUBE}/InventedOpen/test.json")[0]
    assert study.site.admin.export(study.batch, "source") == [item | {"gt_answer": "CT", "correct_index": 0}]
    [pin] = study.items()[item["id"]]["reviews"][0]["verdicts"][1]["pins"]
    assert (pin["picture"], pin["pixel"]) == ("pictures/us1.png", pytest.approx([10, 20], abs=0.3))
    page.goto(f"/runs?dataset={study.name}&basis=readers")
    expect(page.get_by_role("row", name="Accuracy").first).to_contain_text("0% of 1")


def test_a_case_is_revealed_step_by_step_and_exported_unchanged_and_a_runs_turns_are_scored(study):
    page = upload(study, CASES, "samples/ddx-trace/runs/careful/benchmark_full.json")
    read(study, page, study.name, "900003", step_by_step=True)
    for title in ("Figure 1", "Figure 2", "Diagnosis"):
        expect(page.locator("body")).not_to_contain_text(re.compile("colloid", re.I))
        press(page, "a Control+Enter")
        expect(stage(page, title)).to_have_attribute("aria-current", "true")
        if title == "Figure 2":
            expect(page.get_by_role("region", name="Caption")).to_have_text("Figure 2a")
            expect_saved(page)
            page.reload()
            expect(stage(page, "Figure 1")).to_have_attribute("data-verdict", "accept")
    press(page, "a")
    submit(page)
    page.wait_for_url("**/queue")
    assert (
        study.site.admin.export(study.batch, "source")
        == json.loads((shared(CASES) / MANIFEST).read_text())[2:]
    )

    read(study, page, f"{study.name} · model", "900003")
    expect(stage(page, "Turn 2").get_by_role("figure")).to_contain_text("Colloid cyst")
    press(page, "f")
    for score in "2310":
        press(page, score)
    submit(page)
    page.wait_for_url("**/queue")
    page.goto(f"/runs?dataset={study.name}&basis=readers")
    expect(page.get_by_role("row", name="S_dx The diagnosis")).to_contain_text("0.67 judge 1.00")
