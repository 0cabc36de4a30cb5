from playwright.sync_api import expect

from tests.browser.access import LAPTOP, faults_on
from tests.browser.screen import press
from tests.servers import until
from tests.support import record

USUAL = "There is a 12 mm nodule in the left lower lobe. There is a small right pleural effusion."
ODD = "The <b>wibble</b> is askew."


def load_three_traces(study):
    scan = f"{study.name}.nii.gz"
    dissent = f"🫁 A nodule of 30 mm lies in the left lower lobe. No pleural effusion. {ODD}"
    study.load(
        [record(id, scan, observation=text) for id, text in zip("abc", (USUAL, USUAL, dissent), strict=True)]
    )
    [id] = [one["id"] for one in study.site.admin.get("datasets/") if one["name"] == study.name]
    until(lambda: not study.site.admin.get(f"datasets/{id}/findings/")["pending"])
    return scan


def test_a_scan_with_no_file_lists_its_findings_and_each_wording_leads_to_its_trace(study):
    scan, other = load_three_traces(study), f"{study.name}_other"
    study.site.admin.finished(
        study.site.admin.upload(other, [record("d", scan, observation="Cardiomegaly.")])
    )
    page = study.person("admin", viewport=LAPTOP)
    page.goto(f"/scans?search={scan}")
    page.get_by_role("link", name=scan).click()
    rows = page.get_by_role("region", name="Said to be there").locator(".finding-top")
    expect(rows).to_contain_text(["Cardiomegaly"])
    page.get_by_label("Dataset").select_option(study.name)
    expect(rows.locator("b")).to_have_text(["Lung nodule", "Pleural effusion", "No pleural effusion"])
    expect(rows.first).to_contain_text("left lower lobe · 12 mm 3 traces 1 trace gives 30 mm, not 12 mm.")

    page.get_by_role("heading", name="Findings").click()
    press(page, "j j k Enter")
    wordings = page.locator(".wordings > li")
    expect(wordings.locator(".says-size")).to_have_text(["12 mm", "30 mm"])
    expect(wordings.first.get_by_role("link")).to_have_text(["a", "b"])
    page.get_by_role("button", name="1 sentence").click()
    expect(wordings.last).to_contain_text(ODD)
    assert faults_on(page) == []

    wordings.get_by_role("link", name="c", exact=True).first.click()
    expect(page.locator(".linked")).to_contain_text(["A nodule of 30 mm"])
    expect(page.locator(".flagged")).to_contain_text(["No pleural effusion."])
    page.go_back()
    expect(rows.first).to_be_focused()
    expect(wordings).to_have_count(3)


def test_a_bar_of_the_chart_opens_the_traces_that_state_it_and_they_can_be_made_a_batch(study):
    load_three_traces(study)
    page = study.person("admin", viewport=LAPTOP)
    page.goto(f"/findings?dataset={study.name}")
    expect(page.get_by_role("row", name="Pleural effusion")).to_contain_text("1 of 1")
    assert faults_on(page) == []
    page.get_by_role("row", name=ODD).get_by_role("link").click()
    expect(page.locator(".linked")).to_have_text(ODD)
    page.go_back()

    page.get_by_role("link", name="Pleural effusion: 2 traces").click()
    expect(page.get_by_text("2 traces", exact=True)).to_be_visible()
    page.get_by_label("Finding", exact=True).select_option("lung nodule")
    expect(page.get_by_text("3 traces", exact=True)).to_be_visible()
    page.get_by_role("button", name="Make a batch of these").click()
    page.get_by_role("heading", name="Make a batch").wait_for()
    expect(page.get_by_label("Finding", exact=True)).to_have_value("lung nodule")


def test_a_scans_list_is_never_shown_under_another_datasets_name(study):
    scan, other = load_three_traces(study), f"{study.name}_other"
    study.site.admin.finished(
        study.site.admin.upload(other, [record("d", scan, observation="Cardiomegaly.")])
    )
    page = study.person("admin", viewport=LAPTOP)
    page.goto(f"/scans?search={scan}")
    page.get_by_role("link", name=scan).click()
    names = page.locator(".finding-top b")
    expect(names).to_have_text(["Cardiomegaly"])
    held = []
    page.route(f"**/findings/?dataset={study.name}", lambda route: held.append(route))
    page.get_by_label("Dataset").select_option(study.name)
    expect(names).to_have_count(0)
    expect(page.get_by_label("Dataset")).to_have_value(study.name)

    page.goto(page.url.split("?")[0] + "?dataset=renamed")
    expect(page.get_by_text("There is no dataset renamed.")).to_be_visible()
    page.get_by_role("button", name="Show the latest dataset's findings").click()
    expect(names).to_have_text(["Cardiomegaly"])


def test_a_filter_that_waits_for_the_checks_lists_no_trace_until_they_end(study):
    load_three_traces(study)
    page = study.person("admin", viewport=LAPTOP)
    page.goto(f"/traces?dataset={study.name}")
    expect(page.get_by_text("3 traces", exact=True)).to_be_visible()
    held, refusal = [], {"code": "checks_behind", "detail": "The checks are behind."}
    page.route("**/records/?*finding=*", lambda route: held.append(route))
    page.route("**/records/?*finding=*", lambda route: route.fulfill(status=409, json=refusal), times=1)
    page.get_by_label("Finding", exact=True).select_option("pleural effusion")
    expect(page.get_by_text(refusal["detail"])).to_be_visible()
    until(lambda: page.wait_for_timeout(100) or held)
    expect(page.get_by_text(refusal["detail"])).to_be_visible()
    expect(page.get_by_role("table")).to_have_count(0)
    held[0].continue_()
    expect(page.get_by_text("2 traces", exact=True)).to_be_visible()
