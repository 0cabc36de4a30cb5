"""An admin changes things while others read."""

from playwright.sync_api import expect

from tests.browser.screen import Pane, press, submit
from tests.support import record, submission


def test_a_pause_ends_the_reading_after_the_trace_in_hand(study):
    page = study.read()
    Pane(page, "axial", (40, 48)).loaded()
    study.change(state="paused")
    page.get_by_title("Trace 3").click()
    expect(page.get_by_text("This batch is paused")).to_be_visible()
    press(page, "a a a a")
    submit(page)
    expect(page.get_by_text("You can continue when an admin resumes the batch.")).to_be_visible()
    assert [item["state"] for item in study.items().values()] == ["verified", "pending", "pending"]


def test_an_admin_reopens_a_decision_and_exports_three_batches_in_an_order(study):
    site, batches, scan = study.site, [], study.scan()
    study.load([record("t1", scan)])
    one, other = (site.admin.invite(f"{study.name}_{name}") for name in "ab")
    names = [f"{study.name}_{name}" for name in "ab"]
    for name, readers in (("x", 2), ("y", 1), ("z", 1)):
        plan = {"filter": {"dataset": study.name}, "reviewers": names[:readers], "readers": readers}
        batches.append(site.admin.post("batches/", {"name": f"{study.name} {name}", **plan})["id"])
        for reader, text in ((one, f"From {name}."), (other, "Other."))[:readers]:
            work = reader.post("assignments/next/")
            edit = {"verdict": "edit", "text": text, "reasons": ["other"]}
            reader.post(f"assignments/{work['id']}/submit/", submission(work, answer=edit))
    item = site.admin.get(f"items/?batch={batches[0]}")["results"][0]["id"]
    dispute = site.admin.get(f"disputes/{item}/")
    verdicts = submission(dispute | {"revision": 0})["verdicts"]
    site.admin.post(f"disputes/{item}/decide/", {"basis": dispute["basis"], "verdicts": verdicts})

    admin = study.person("admin")
    admin.goto(f"/items/{item}")
    admin.get_by_role("button", name="Reopen the dispute").click()
    assert site.admin.get(f"items/{item}/")["state"] == "verified"
    admin.get_by_role("button", name="Reopen", exact=True).click()
    admin.get_by_role("link", name="Settle").click()
    admin.wait_for_url(f"**/disputes/{item}")

    for _ in range(8):
        site.admin.post("exports/", {"batch": batches[0], "format": "csv"})
    admin.goto(f"/batches/{batches[0]}")
    admin.get_by_role("button", name="Other exports").click()
    admin.get_by_role("combobox", name="Combine with").press("ArrowDown")
    for name in "yz":
        admin.get_by_role("option", name=f"{study.name} {name}", exact=True).click()
    admin.get_by_label("If the batches disagree").select_option(f"{study.name} z wins")
    admin.get_by_label("If the trace has no outcome in").select_option(f"{study.name} y wins")
    admin.get_by_role("radio", name="Verified traces").check()
    with admin.expect_request("**/exports/") as sent, admin.expect_download():
        admin.get_by_role("button", name="Export", exact=True).click()
    assert sent.value.post_data_json["prefer"] == [batches[2], batches[1]]
    exports = admin.get_by_role("region", name="Exports")
    exports.get_by_role("button", name="2", exact=True).click()
    expect(exports.get_by_role("link", name="Download")).to_have_count(1)
