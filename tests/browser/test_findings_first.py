"""Answering an examination's findings, and reading its traces against them."""

import re

from playwright.sync_api import expect

from tests.browser.access import LAPTOP, faults_on
from tests.browser.screen import Pane, expect_saved, expect_trace, press, stage, submit
from tests.support import record

SPOT, FLUID = (
    "An 8 mm nodule lies in the left upper lobe.",
    "A little fluid has collected in the right pleural space.",
)
SHAPE, SPACING = (40, 48), (0.8, 0.8)


def records(scan):
    return [
        record(
            "wet",
            scan,
            question="Is there a pleural effusion? (a) Yes (b) No",
            observation=f"{SPOT} {FLUID} No pneumothorax.",
            reason="The nodule is small. So little fluid would not cause a cough.",
            answer="(a) Yes",
        ),
        record(
            "damp", scan, observation="There is a small right pleural effusion. The heart is normal in size."
        ),
        record("spot", scan, observation="The left upper lobe holds a spiculated nodule of 8 mm."),
    ]


def open_list(study, **options):
    page = study.read(
        records(study.scan()), page_options={"viewport": LAPTOP}, read="findings-first", **options
    )
    Pane(page, "axial", SHAPE, SPACING).loaded()
    return page


def row(page, name):
    return page.get_by_role("region", name=re.compile(f"^{name}"))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go_on(page, name="Read the traces"):
    expect(button(page, name)).to_be_enabled()
    press(page, "Control+Enter")


def reviewed(study):
    [examination] = study.site.admin.export(study.batch, "findings")["examinations"]
    return examination["reviews"][-1]


def test_denying_one_finding_by_keys_corrects_its_traces_in_the_export(study):
    page = open_list(study)
    press(page, "a r f")
    go_on(page)
    expect_trace(page, "wet")
    expect(stage(page, "Observation").locator(".settled")).to_have_text([SPOT, "No pneumothorax."])
    expect(stage(page, "Reasoning")).to_contain_text(
        "This may rest on the pleural effusion that you did not find."
    )
    assert faults_on(page) == []
    press(page, "f y a z a 2")
    submit(page)
    expect_trace(page, "damp")
    press(page, "f Shift+Y a a")
    submit(page)
    expect_trace(page, "spot")
    expect(stage(page, "Observation").locator(".stage-text span:not(.settled)")).to_have_text(
        [" spiculated "]
    )
    press(page, "f")
    submit(page)
    expect(page.get_by_text("Finished. Thank you.")).to_be_visible()
    wet, damp, _ = (
        one["conversations"][1]["value"] for one in study.site.admin.export(study.batch, "source")
    )
    assert f"{SPOT} There is no pleural effusion. No pneumothorax." in wet
    assert "<reason>\nThe nodule is small.\n</reason>\n<answer>\n(b) No\n" in wet
    assert "There is no pleural effusion. The heart" in damp
    verdicts = study.items()["wet"]["reviews"][0]["verdicts"]
    assert [(one["assisted"], *one["reasons"]) for one in verdicts] == [
        ("",),
        ("proposal", "false_finding"),
        ("findings", "false_finding"),
        ("findings", "false_finding"),
    ]
    assert [one.get("together", False) for one in reviewed(study)["answers"]] == [False, False, True, True]


def test_a_list_can_be_corrected_pinned_and_added_to_with_the_mouse_alone(study):
    page = open_list(study)
    axial = Pane(page, "axial", SHAPE, SPACING)
    row(page, "Lung nodule").get_by_role("button", name="Pin").click()
    axial.click(20, 30)
    for name in ("Correct", "Right"):
        button(page, name).click()
    row(page, "Lung nodule").get_by_role("button", name="Measure").click()
    axial.drag((20, 10), (20, 35))
    expect(page.get_by_label("Size in mm")).to_have_value("20")
    for name in (
        "Done",
        "Misread…",
        "It joins two lesions",
        "Something is there",
        "Pneumothorax",
        "Left",
        "Done",
    ):
        button(page, name).click()
    for name in (
        "Add a missed finding",
        "Hiatal hernia",
        "small",
        "Done",
        "Confirm 1 normal row",
        "Read the traces",
    ):
        button(page, name).click()
    expect(stage(page, "Observation")).to_contain_text("You found the lung nodule in the right upper lobe.")
    given = reviewed(study)
    pins = [len(one.pop("pins")) for one in (*given["answers"], *given["added"])]
    assert given["answers"][:3] == [
        {"finding": "lung nodule/left/upper/present", "answer": "correct", "side": "right", "size_mm": 20},
        {"finding": "pleural effusion/right/present", "answer": "unsure", "problem": "two_lesions"},
        {"finding": "pneumothorax/absent", "answer": "not_there"},
    ]
    assert given["added"] == [
        {"finding": "pneumothorax", "side": "left"},
        {"finding": "hiatal hernia", "degree": "small"},
    ]
    assert pins == [1, 0, 0, 0, 0, 0]


def test_keys_and_typing_in_the_second_window_answer_the_list(study):
    page = open_list(study)
    with page.context.expect_page() as opened:
        press(page, "w")
    second = opened.value
    Pane(second, "axial", SHAPE, SPACING).loaded()
    press(second, "e 6 9 1 2 Enter a q e m p h Enter 3 Enter q O d d Enter f")
    expect(button(page, "Read the traces")).to_be_enabled()
    press(second, "Control+Enter")
    expect_trace(page, "wet")
    given = reviewed(study)
    assert (given["answers"][0]["lobes"], given["answers"][0]["size_mm"]) == (["lower"], 12)
    assert given["added"] == [
        {"finding": "emphysema", "side": "bilateral", "pins": []},
        {"text": "Odd", "pins": []},
    ]


def test_answers_outlast_a_lost_connection_and_a_reload_and_two_tabs_must_choose(study):
    page = open_list(study)
    other = page.context.new_page()
    other.goto(page.url)
    expect(row(other, "Lung nodule")).to_be_visible()
    page.route("**/draft/", lambda route: route.abort())
    press(page, "a r")
    expect(page.get_by_text("Kept on this computer only")).to_be_visible()
    page.reload()
    expect(row(page, "Pleural effusion")).to_have_attribute("data-answer", "not_there")
    page.unroute_all()
    expect_saved(page)
    press(other, "s")
    expect(other.get_by_role("region", name="The other version")).to_contain_text(
        "Pleural effusion: not there."
    )
    button(other, "Load the other version").click()
    expect(row(other, "Lung nodule")).to_have_attribute("data-answer", "confirm")


def test_changing_an_answer_brings_back_a_trace_and_accepting_its_conflict_is_asked_about(study):
    page = open_list(study)
    press(page, "a a f")
    go_on(page)
    expect_trace(page, "wet")
    press(page, "f")
    submit(page)
    expect_trace(page, "damp")
    press(page, "Shift+F")
    expect(button(page, "Go on reading")).to_be_enabled()
    press(page, "j r")
    go_on(page, "Amend and go on")
    expect_trace(page, "damp")
    press(page, "[")
    expect(page.get_by_text("have since changed an answer that bears on it")).to_be_visible()
    assert study.items()["wet"]["state"] == "pending"
    submit(page)
    expect(page.get_by_role("alert", name="Contradictions")).to_contain_text(FLUID)
    press(page, "Control+Shift+Enter")
    expect_trace(page, "damp")
    assert study.items()["wet"]["reviews"][-1]["overruled"][0]["text"] == FLUID


def test_an_adjudicator_settles_a_finding_once_and_its_traces_together(study):
    pages = [study.person(viewport=LAPTOP)]
    readers = [study.reader]
    pages.append(study.person(viewport=LAPTOP))
    study.assign(records(study.scan()), reviewers=[*readers, study.reader], readers=2, read="findings-only")
    for page, keys in zip(pages, ("a a f", "a r f"), strict=True):
        page.goto("/read")
        expect(row(page, "Lung nodule")).to_be_visible()
        press(page, keys)
        go_on(page, "Submit and next")
    for name, keys in (("wet", "f y a z a 2"), ("damp", "f y a a a")):
        expect_trace(page, name)
        press(page, keys)
        submit(page)
    expect(page.get_by_text("Finished. Thank you.")).to_be_visible()
    judge = study.person("adjudicator", viewport=LAPTOP)
    judge.goto("/disputes")
    judge.get_by_role("row").filter(has_text=study.name).get_by_role(
        "link", name="Settle the findings"
    ).click()
    expect(judge.get_by_text("Readers differ on 1 row.")).to_be_visible()
    press(judge, "r")
    go_on(judge, "Settle these findings")
    expect(button(judge, "Settle 2 disputes")).to_be_enabled()
    assert faults_on(judge) == []
    press(judge, "Control+Enter")
    expect(judge.get_by_text("No quick choice is waiting")).to_be_visible()
    items = study.items()
    assert [one["state"] for one in items.values()] == ["verified", "verified", "unread"]
    assert items["wet"]["stages"][3]["final"] == "(b) No"
