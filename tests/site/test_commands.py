"""The commands as a script meets them: in their own processes, with no server running."""

import json

import pytest

from tests.servers import Person, Site, until
from tests.support import record, submission, write_nifti, write_records


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def test_a_whole_study_is_run_from_the_command_line_and_the_api(site, tmp_path):
    records = [record("t1"), {"id": "broken"}, record("t2", "absent.nii.gz")]
    write_records(tmp_path / "traces.json", records)
    write_nifti(tmp_path / "scans/chest.nii.gz")
    imported = site.json("import_traces", "traces.json", "--dataset", "d")
    assert (imported["added"], imported["unchanged"], imported["superseded"]) == (2, 0, 0)
    assert [(aside["id"], aside["position"]) for aside in imported["set_aside"]] == [("broken", 2)]
    assert "1 added" in site.run("add_scans", "scans").stdout
    reader = Person(site, "r", site.run("add_user", "r", "--role", "reviewer", "--token").stdout.split()[-1])
    assert (
        "1 of them cannot be read"
        in site.run("create_batch", "b", "--dataset", "d", "--reviewers", "r").stdout
    )

    site.serve()
    assignment = reader.post("assignments/next/")
    picture = f"scans/{assignment['scans'][0]['id']}/slices/axial/0.png"
    until(lambda: reader.request("GET", picture).status_code == 200)
    reader.post(f"assignments/{assignment['id']}/submit/", submission(assignment))
    assert reader.post("assignments/next/") is None

    site.run("export_traces", "--batch", "b", "--out", "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == records[:1]
    audit = json.loads(site.run("export_traces", "--batch", "b", "--out", "-", "--format", "audit").stdout)
    assert [item["state"] for item in audit["items"]] == ["verified", "pending"]
    assert site.json("reset_password", "R")["link"].startswith(f"{site.url}/welcome#")


def test_a_sample_is_previewed_drawn_changed_reported_and_exported_again(site, tmp_path):
    records = [record(f"t{n}", f"valid_{n // 2}_a_1.nii.gz") for n in range(12)]
    site.run("import_traces", write_records(tmp_path / "traces.json", records), "--dataset", "d")
    for name in "ab":
        site.run("add_user", name, "--role", "reviewer", "--specialty", "Chest", "--years", 9)
    (tmp_path / "ids.txt").write_text("\n".join(f"t{n}" for n in range(8)))
    plan = "create_batch s --dataset d --reviewers a,b --ids ids.txt --sample 2 --per-scan 1"
    plan += " --seed 3 --due 2030-01-31"
    assert "2 traces about 2 scans" in site.run(*plan.split(), "--preview").stdout
    assert "drawn at random from the 4 scans of the 8 traces" in site.run(*plan.split()).stdout
    assert [line.split("/")[1] for line in site.run("needed_scans", "--batch", "s").stdout.splitlines()] == [
        "valid_fixed"
    ] * 2
    changed = site.json(
        "change_batch", "s", "--reassign", "a", "--to", "b", "--state", "paused", "--due", "none"
    )
    assert changed == {"name": "s", "state": "paused", "moved": 1, "released": 0}
    report = site.json("report_batch", "s")
    assert (report["due"], [row["open"] for row in report["by_reader"]]) == (None, [0, 2])
    assert "2 pending" in site.run("report_batch", "s").stdout
    made = site.json("export_traces", "--batch", "s", "--out", "study.html", "--format", "report")
    assert (
        site.run("export_traces", "--again", made["id"], "--out", "-").stdout
        == (tmp_path / "study.html").read_text()
    )


def test_a_mistake_gets_one_clear_line_and_no_traceback(site, tmp_path):
    (tmp_path / "bad.json").write_text('[{"id": 1},\n oops]')
    for arguments, said in [
        ("import_traces bad.json --dataset d --json", "bad.json, line 2, column 2"),
        ("add_scans nowhere", "There is no file or folder"),
        ("create_batch b --dataset d --reviewers nobody", "There is nobody called nobody"),
        ("export_traces --batch b --out out.json", "There is no batch b"),
        ("serve --port 70000", "Cannot listen on 127.0.0.1:70000"),
    ]:
        done = site.run(*arguments.split(), status=1)
        assert (done.stdout, done.stderr.count("\n")) == ("", 1)
        assert said in done.stderr


def test_commands_started_together_on_a_new_home_all_succeed(site):
    processes = [site.start("add_user", f"r{number}", "--role", "reviewer") for number in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0], site.log.read_text()
    assert (site.home / "secret-key").stat().st_mode & 0o077 == 0


def test_help_lists_the_commands_and_leaves_no_state(site):
    assert "import_traces" in site.run("--help").stdout
    assert not site.home.exists()


def test_traces_are_checked_scored_elsewhere_and_read_riskiest_first(site, tmp_path):
    # Enough for the checks to start processes of their own.
    records = [record(f"t{n}", f"valid_{n // 20}_a_1.nii.gz") for n in range(1100)]
    records[700] = record("t700", "valid_35_a_1.nii.gz", reason="As the radiology report states, it is so.")
    site.run("import_traces", write_records(tmp_path / "traces.json", records), "--dataset", "d")
    checked = site.json("check_traces", "--dataset", "d")
    assert (checked["checked"], checked["flagged"], checked["by_check"]["cites_report"]) == (1100, 1, 1)

    (tmp_path / "judge.md").write_text("Judge <<CASE>>.")
    (tmp_path / "rubric.toml").write_text(
        'low = 0\nhigh = 3\ncriteria = [{key = "right", stage = "answer", text = "Right?", threshold = 2}]'
    )
    adding = ("add_rubric", "mine", "--file", "rubric.toml", "--prompts", "judge.md")
    assert "<<CASE>>" in site.run(*adding, status=1).stderr
    assert "mine@1" in site.run(*adding, "--map", "<<CASE>>=trace").stdout
    (tmp_path / "scores.csv").write_text("id;right\nt3;0\nt4;3\nt5;9\n")
    scored = site.json("import_scores", "scores.csv", "--dataset", "d", "--rubric", "mine", "--model", "m")
    assert (scored["imported"], [aside["id"] for aside in scored["set_aside"]]) == (2, ["t5"])

    site.run("add_user", "r", "--role", "reviewer")
    site.run(*["create_batch", "b", "--dataset", "d", "--reviewers", "r", "--order", "risk", "--top", "2"])
    audit = json.loads(site.run("export_traces", "--batch", "b", "--out", "-", "--format", "audit").stdout)
    assert {item["id"] for item in audit["items"]} == {"t3", "t700"}
    plan = site.json("plan_study", "--dataset", "d", "--margin", 0.05)
    assert plan["reachable"] and plan["traces"] == 8 * plan["scans"]
