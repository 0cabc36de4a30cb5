"""From a model's file to a blind comparison, and back to its figures."""

import json

from playwright.sync_api import expect

from tests.browser.screen import Pane, press, stage, submit
from tests.runs.outputs import NODULE, WHERE, row, staged
from tests.support import record


def import_run(admin, name, rows):
    admin.get_by_role("button", name="Import a run").click()
    file = {
        "name": "out.jsonl",
        "mimeType": "text/plain",
        "buffer": "\n".join(map(json.dumps, rows)).encode(),
    }
    admin.get_by_role("dialog").locator("input[type=file]").set_input_files(file)
    admin.get_by_role("textbox", name="Name").fill(name)
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_text("1 added")).to_be_visible()
    admin.get_by_role("button", name="Done").click()


def test_two_models_are_scored_and_then_compared_blind(study):
    scan = study.scan()
    study.load([record("q", scan, "closedended", WHERE, observation=NODULE, answer="(a) Left upper lobe")])
    reader, name = study.person(), study.reader
    admin = study.person("admin")
    admin.goto(f"/runs?dataset={study.name}")
    import_run(admin, "Zebedee", [row(scan, staged(NODULE, "(a)"))])
    import_run(admin, "Quillon", [row(scan, "It is in the lingula.###</s>")])
    accuracy = admin.get_by_role("region", name="Models by stage").locator("[data-measure='answer.accuracy']")
    expect(accuracy.get_by_role("link")).to_have_text(["100.0%", "0.0%"])
    accuracy.get_by_role("link", name="0.0%", exact=True).click()
    expect(stage(admin, "Answer")).to_contain_text("It is in the lingula.")
    expect(stage(admin, "Observation")).to_contain_text(f"It has no such stage.The reference{NODULE}")
    Pane(admin, "axial", (40, 48)).loaded()

    admin.go_back()
    admin.get_by_role("button", name="Compare blind").click()
    admin.get_by_role("textbox", name="Name").fill(study.name)
    admin.get_by_role("checkbox", name="The reference traces").uncheck()
    admin.get_by_role("radio", name="Trace by trace").check()
    admin.get_by_role("combobox", name="Reviewers").click()
    admin.get_by_role("option", name=name, exact=True).click()
    admin.get_by_role("textbox", name="Name").click()
    admin.get_by_role("button", name="Create the batch").click()
    expect(admin.get_by_role("heading", name=study.name)).to_be_visible()

    reader.goto("/read")
    outputs = reader.get_by_role("navigation", name="Outputs for this question")
    for label in "AB":
        expect(outputs.get_by_role("button", name=f"Output {label}")).to_be_visible()
        Pane(reader, "axial", (40, 48)).loaded()
        wrong = "lingula" in stage(reader, "Answer").inner_text()
        if label == "B":
            press(reader, "Shift+R")
            expect(reader.get_by_role("dialog")).not_to_contain_text("Zebedee")
            press(reader, "1 2 Enter" if wrong else "2 1 Enter")
            expect(outputs).to_contain_text("You ranked A, then B" if wrong else "You ranked B, then A")
        press(reader, "r 3" if wrong else "f")
        submit(reader)
    reader.wait_for_url("**/queue")

    admin.goto(f"/runs?dataset={study.name}")
    for measure in ("answer.readers", "output.first"):
        figures = admin.get_by_role("region", name="Models by stage").locator(f"[data-measure='{measure}']")
        expect(figures.get_by_role("link")).to_have_text(["100.0%", "0.0%"])
