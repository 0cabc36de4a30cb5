import json

import nibabel
import numpy as np
from playwright.sync_api import expect

from tests.browser.screen import choose_password, sign_in
from tests.support import record, small_chest, write_nifti, write_records


def start_import(admin, dataset):
    admin.goto("/traces")
    admin.get_by_role("button", name="Import traces").click()
    admin.get_by_role("dialog").get_by_role("combobox", name="Dataset").fill(dataset)


def test_a_release_folder_is_uploaded_and_what_is_set_aside_is_listed(study):
    release = study.folder / "release"
    (release / "data").mkdir(parents=True)
    broken = json.loads(json.dumps(record("broken")).replace("</answer>", ""))
    write_records(release / "data/openended.json", [record("kept", question="Any <b>fluid</b>?"), broken])
    write_records(release / "data/report.json", [record("whole", type="report")])
    write_records(release / "dataset_info.json", {"not": "records"})
    (release / "README.md").write_text("---\nlicense: cc-by-4.0\n---\n")
    admin = study.person("admin")
    start_import(admin, study.name)
    admin.get_by_label("Folder").set_input_files(release)
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_text("2 added")).to_be_visible()
    expect(admin.get_by_role("row", name="broken (openended.json, record 2")).to_contain_text(
        "<answer> is never closed"
    )
    admin.get_by_role("button", name="Done").click()
    assert {one["name"]: one["licence"] for one in study.site.admin.get("datasets/")}[
        study.name
    ] == "cc-by-4.0"

    admin.get_by_label("Task type").select_option("report")
    expect(admin.get_by_role("row")).to_contain_text(["Id", "whole"])
    admin.get_by_label("Task type").select_option("")
    admin.get_by_role("searchbox").fill("FLUID")
    expect(admin.get_by_text("1 trace", exact=True)).to_be_visible()
    admin.get_by_role("link", name="kept").click()
    expect(admin.get_by_role("heading", name="Any <b>fluid</b>?")).to_be_visible()
    expect(admin.get_by_text("No file called chest.nii.gz has been added.")).to_be_visible()


def test_a_file_that_does_not_parse_says_where_here_and_under_jobs(study):
    (study.folder / "cut.json").write_text('[\n{"id": 1},\n{"id": oops}]')
    admin = study.person("admin")
    start_import(admin, study.name)
    admin.get_by_label("Files").set_input_files(study.folder / "cut.json")
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_role("alert")).to_contain_text("cut.json, line 3, column 8")
    admin.goto("/jobs?status=failed")
    expect(admin.get_by_role("row", name=f"Import into {study.name} ")).to_contain_text(
        "Nothing was imported."
    )


def test_an_admin_sees_why_a_scan_is_held_back_and_can_trust_preview_or_exclude_it(study):
    good, unset, corrupt = (
        study.folder / f"{study.name}_{kind}.nii" for kind in ("good", "unset", "corrupt")
    )
    write_nifti(good)
    nibabel.save(nibabel.Nifti1Image(small_chest().T, np.eye(4)), unset)
    corrupt.write_text("not a scan")
    study.add(study.folder)
    admin = study.person("admin")
    admin.goto(f"/scans?search={study.name}_")
    expect(admin.get_by_role("row", name=corrupt.name)).to_contain_text("is not a NIfTI file")
    expect(admin.get_by_role("row", name=unset.name)).to_contain_text("Needs metadata")
    admin.get_by_role("button", name="Trust header").click()
    admin.get_by_role("button", name="Trust it").click()
    expect(admin.get_by_role("row", name=unset.name)).to_contain_text(
        "assumed from a header that looks unset"
    )

    admin.get_by_text("Contact sheet").click()
    admin.get_by_role("button", name="Prepare 2 previews").click()
    for scan in (good, unset):
        expect(admin.get_by_alt_text(scan.name)).to_have_js_property("naturalWidth", 448)
    admin.get_by_role("button", name="Exclude").last.click()
    admin.get_by_label("Reason").fill("Mirrored")
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("button", name="Include")).to_be_visible()
    assert study.site.admin.get(f"scans/?name={unset.name}")["results"][0]["status"] == "excluded"


def test_a_password_is_changed_then_reset_and_the_person_deactivated(study, new_page):
    reader, name = study.person(), study.reader
    reader.goto("/queue")
    expect(reader.get_by_text("Nothing is assigned to you yet")).to_be_visible()
    reader.goto("/account")
    reader.get_by_label("Current password").fill("a long test passphrase")
    for label in ("New password", "Repeat it"):
        reader.get_by_label(label).fill("another long passphrase")
    reader.keyboard.press("Enter")
    expect(reader.get_by_text("Your password is changed.")).to_be_visible()
    reader.get_by_role("button", name=name).click()
    reader.get_by_role("menuitem", name="Sign out").click()
    reader.wait_for_url("**/sign-in")
    sign_in(reader, name, "another long passphrase")
    reader.wait_for_url("**/queue")

    admin = study.person("admin")
    admin.goto("/people")
    row = admin.get_by_role("row").filter(has=admin.get_by_role("cell", name=name, exact=True))
    row.get_by_role("button", name="Reset password").click()
    expect(admin.get_by_role("dialog")).to_contain_text("their old password works")
    admin.get_by_label("Cancel their old password").check()
    admin.get_by_role("button", name="Make a link").click()
    link = admin.get_by_label("One-time link").input_value()
    reader.reload()
    reader.wait_for_url("**/sign-in*")
    reader.goto(link)
    choose_password(reader)
    stranger = new_page(study.site)
    stranger.goto(link)
    expect(stranger.get_by_role("alert")).to_contain_text("This link has been used")

    admin.get_by_role("button", name="Close").click()
    row.get_by_role("button", name="Deactivate").click()
    admin.get_by_role("dialog").get_by_role("button", name="Deactivate").click()
    expect(row).to_contain_text("Deactivated")
    reader.reload()
    assert "/sign-in" in reader.url


def test_the_api_reference_is_served_from_here(study):
    page = study.person()
    page.goto("/api/v1/docs/")
    expect(page.get_by_text("Your next trace")).to_be_visible()


def test_a_batch_and_a_dataset_are_renamed_and_deleted_under_a_reader(study):
    scan = study.scan()
    reader, admin = study.read([record(f"t{number}", scan) for number in (1, 2, 3)]), study.person("admin")
    admin.goto(f"/batches/{study.batch}")
    admin.get_by_role("button", name="Rename batch…").click()
    admin.get_by_role("textbox", name="Name").fill(f"{study.name} pilot")
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("heading", name=f"{study.name} pilot", exact=True)).to_be_visible()
    admin.get_by_role("button", name="Delete batch…").click()
    expect(admin.get_by_text(f"The batch {study.name} pilot")).to_be_visible()
    with reader.expect_response("**/draft/"):
        reader.keyboard.press("a")
    admin.get_by_role("button", name="Delete the batch", exact=True).click()
    admin.get_by_role("button", name="Delete the batch and the unsent work").click()
    admin.wait_for_url("**/batches")
    reader.keyboard.press("a")
    expect(reader.get_by_text("assigned to you")).to_be_visible()

    admin.goto(f"/traces?dataset={study.name}")
    admin.get_by_role("button", name="Rename dataset…").click()
    admin.get_by_role("textbox", name="Name").fill(f"{study.name}b")
    admin.keyboard.press("Enter")
    expect(admin.get_by_label("Dataset")).to_have_value(f"{study.name}b")
    admin.get_by_role("button", name="Delete dataset…").click()
    expect(admin.get_by_text("3 imported traces")).to_be_visible()
    admin.get_by_role("button", name="Delete the dataset").click()
    expect(admin.get_by_role("option", name=f"{study.name}b")).to_have_count(0)
