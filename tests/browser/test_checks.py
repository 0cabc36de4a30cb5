from playwright.sync_api import expect

from tests.scoring.endpoint import scores
from tests.support import record


def test_a_decimal_is_kept_and_a_dialog_asks_before_discarding_it(study):
    study.load([record("one")])
    admin = study.person("admin")
    admin.goto(f"/checks?dataset={study.name}")
    dialog, add = admin.get_by_role("dialog"), admin.get_by_role("button", name="Add a rubric")
    add.click()
    dialog.get_by_label("Name").click()
    admin.keyboard.press("Escape")
    expect(dialog).to_be_hidden()

    add.click()
    dialog.get_by_label("Name").fill(study.name)
    best, threshold = dialog.get_by_label("Best"), dialog.get_by_label("Threshold").first
    for field, typed in ((best, "1.5"), (threshold, "7.5")):
        field.clear()
        field.press_sequentially(typed)
    expect(dialog.get_by_text("Enter a whole number from 0 to 100.")).to_be_visible()
    admin.keyboard.press("Escape")
    dialog.get_by_role("button", name="Keep editing").click()
    best.fill("10")
    dialog.get_by_role("button", name="Save this version").click()
    expect(admin.get_by_role("row", name=f"{study.name}@1")).to_contain_text("task ≥ 7.5")

    add.click()
    dialog.get_by_label("Name").fill("unwanted")
    dialog.get_by_role("button", name="Close").click()
    dialog.get_by_role("button", name="Discard").click()
    expect(dialog).to_be_hidden()


def test_links_keep_their_judge_and_span_datasets_and_no_filter_stays_on_unseen(study):
    scan, other = f"{study.name}.nii.gz", f"{study.name}_other"
    study.load([record("a", scan), record("b", scan, "report")])
    study.site.admin.finished(study.site.admin.upload(other, [record("c", scan)]))
    admin = study.person("admin")
    for model, marks in (("strict", (1, 1)), ("kind", (1, 5))):
        path = study.folder / f"{model}.jsonl"
        path.write_text(
            "\n".join(f'{{"id": "{id}", "scores": {scores(n)}}}' for id, n in zip("ab", marks, strict=True))
        )
        admin.goto(f"/checks?dataset={study.name}")
        admin.get_by_role("button", name="Import scores").click()
        admin.locator("input[type=file]").set_input_files(path)
        admin.get_by_label("Model that gave the scores").fill(model)
        admin.get_by_role("button", name="Import", exact=True).click()
        expect(admin.get_by_text("2 imported.")).to_be_visible()
        admin.keyboard.press("Escape")
    admin.get_by_role("row", name="kind").get_by_role("link", name="1", exact=True).click()
    expect(admin.get_by_text("By kind with stagewise@1")).to_be_visible()
    expect(admin.get_by_text("1 trace", exact=True)).to_be_visible()

    admin.goto(f"/scans?search={scan}")
    admin.get_by_role("row", name=scan).get_by_role("link", name="3", exact=True).click()
    expect(admin.get_by_text("3 traces", exact=True)).to_be_visible()
    admin.get_by_label("Dataset", exact=True).select_option(study.name)
    admin.get_by_label("Task type").select_option("report")
    admin.get_by_label("Dataset", exact=True).select_option(other)
    expect(admin.get_by_role("link", name="c", exact=True)).to_be_visible()
