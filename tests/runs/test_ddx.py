import io
import json
import shutil
import zipfile

import jsonschema
import pytest

from cortex_review.exports.creation import create_export
from cortex_review.exports.formats.audit import SCHEMA
from cortex_review.runs.metrics.ddx import METRICS
from tests.reviews.work import content_of, edit, exported, import_files, ok, review, send, submit, take
from tests.runs.releases import CASES, MANIFEST, batch_of, load_release, load_run, measured, sample
from tests.support import shared, submission

RUNS = "samples/ddx-trace/runs"


@pytest.fixture
def credited(db, tmp_path):
    folder = shutil.copytree(shared(CASES), tmp_path / "release", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    (folder / "README.md").write_text("---\nlicense: cc-by-nc-sa-4.0\n---\n")
    (folder / "ATTRIBUTION.tsv").write_text(
        "file\tauthor\tnote\tsource\n"
        "images/900001/f1_a.jpg\tInvented\tFrom a pyogenic brain abscess\thttps://a.invalid/abscess\n"
    )
    import_files(folder, dataset="d")


@pytest.mark.parametrize("name", ["careful", "messy", "gold_order_ablation"])
def test_the_authors_metrics_are_reproduced_from_the_turns(api, admin, name):
    load_release(CASES)
    load_run(path := f"{RUNS}/{name}/benchmark_full.json")
    found = {case["id"]: case["metrics"] for case in measured(api(admin))[0]["ddx"]["cases"]}
    expected = sample("samples/ddx-trace/expected_metrics.json").get(name, {})
    for case in sample(path)["case_results"]:
        theirs = {key: case["metrics_raw"][key] for key in METRICS} | expected.get(case["case_id"], {})
        assert found[case["case_id"]] == pytest.approx(theirs)


def test_a_readers_scores_and_matches_take_the_place_of_the_judges(api, admin, first):
    load_release(CASES)
    load_run(f"{RUNS}/messy/benchmark_full.json")
    batch_of([first], "900002", dataset="d · model")
    work = take(api(first))
    turn = work["record"]["stages"][1]
    assert [one["title"] for one in work["record"]["figures"] if one["stages"] == ["turn_2"]] == [
        "Figure 2a",
        "Figure 2b",
    ]
    scores = {"diagnosis": 3, "location": 0, "differential": 1, "earlier_1": 0, "earlier_2": 3}
    assert [one["key"] for one in work["rubric"]["criteria"]] == list(scores)
    reworded = submission(work, turn_2=edit(turn["text"].replace("Schwannoma", "Glioma"))) | {
        "scores": scores
    }
    assert "reject the turn" in ok(send(api(first), work, reworded), 400)["detail"]
    rematched = submission(work, turn_2=edit(turn["text"].replace("nothing", "Figure 3")))
    assert "diagnosis should be a number" in ok(send(api(first), work, rematched), 400)["detail"]
    ok(send(api(first), work, rematched | {"scores": scores}))
    [case] = measured(api(admin), "readers")[0]["ddx"]["cases"]
    assert [
        case["metrics"][key] for key in ("S_dx", "S_loc", "S_ER", "B_inv", "S_order", "S_traj")
    ] == pytest.approx([1, 0, 1, 1 / 3, 1, 7 / 8])
    assert (case["judged"]["S_ER"], case["judged"]["S_traj"]) == (0.5, pytest.approx(0.5))


def test_a_case_exports_unchanged_or_with_only_its_corrections(api, first):
    load_release(CASES)
    batch, cases = batch_of([first]), sample(f"{CASES}/{MANIFEST}")
    review(api(first))
    work = take(api(first))
    assert "Importance" in ok(submit(api(first), work, step_1=edit("- Fine.")), 400)["detail"]
    review(api(first), step_1=edit("- Fine.\nImportance: essential\nOrder: 2"), diagnosis=edit("Schwannoma"))
    cases[1]["imaging_examinations"][0] |= {"key_findings": ["Fine."], "preferred_order": 2}
    cases[1]["diagnostic_steps"].append({"source": "Figure 1", "essential": "essential"})
    ended = cases[1]["item"]["open_ended"]
    ended["reference_answer"] = ended["rubric_0_to_3"]["Diagnosis"]["reference_answer"] = "Schwannoma"
    assert exported(batch) == cases[:2]


def test_step_by_step_the_server_holds_back_all_that_gives_the_answer_away(api, first, credited):
    batch_of([first], "900001", step_by_step=True)
    client = api(first)
    work = take(client)

    def reveal(stages, status=200):
        return ok(client.post(f"/api/v1/assignments/{work['id']}/reveal/", {"stages": stages}), status)

    assert ([one["key"] for one in work["record"]["stages"]], work["record"]["figures"]) == (["history"], [])
    reveal(3, 400)
    assert "Reveal every stage" in ok(submit(client, work), 400)["detail"]
    for stages in (2, 2, 3, 4, 5, 6):
        work = reveal(stages)
        assert (len(work["record"]["stages"]), "abscess" in json.dumps(work).lower()) == (stages, False)
        assert {one["caption"] for one in work["record"]["figures"]} == {""}
    assert work["record"]["figures"][0]["credit"][0] == ["author", "Invented"]
    work = reveal(7)
    assert (work["record"]["held_back"], work["record"]["stages"][-1]["text"]) == (
        0,
        "Pyogenic brain abscess",
    )
    ok(submit(client, work))


def test_pins_are_in_pixels_and_the_credit_and_licence_travel_with_exports(api, first, credited):
    batch = batch_of([first], "900001")
    work = take(api(first))
    pin = {
        "scan": work["scans"][0]["id"],
        "content": work["scans"][0]["content"],
        "kind": "point",
        "plane": "figure",
    }
    pin |= {"center": 127.5, "width": 255, "start": 0, "end": 1}
    for wrong in (
        {"points": [[9999, 2, 0]]},
        {"points": [[1, 2, 99]]},
        {"points": [[1, 2, 0]], "plane": "axial"},
    ):
        ok(submit(api(first), work, history={"verdict": "accept", "pins": [pin | wrong]}), 400)
    review(
        api(first),
        history=edit("A man with fever.", pins=[pin | {"points": [[3, 4.5, 1]]}]),
        diagnosis=edit("Abscess"),
    )
    audit = exported(batch, "audit")
    jsonschema.validate(audit, json.loads(SCHEMA.read_text()))
    kept = audit["items"][0]["reviews"][0]["verdicts"][0]["pins"][0]
    assert (kept["picture"], kept["pixel"], kept["points_lps_mm"]) == ("images/900001/f2_a.jpg", [3, 4.5], [])
    for format in ("audit", "preference", "stepwise", "csv"):
        content = content_of(create_export(batch, format))
        assert b"author: Invented" in content and b"cc-by-nc-sa-4.0" in content
    line = json.loads(content_of(create_export(batch, "preference")))
    assert line["images"][:2] == ["images/900001/f1_a.jpg", "images/900001/f2_a.jpg"]
    bundle = zipfile.ZipFile(io.BytesIO(content_of(create_export(batch, "bundle"))))
    assert b"author: Invented" in bundle.read("ATTRIBUTION.txt") and b"cc-by-nc-sa-4.0" in bundle.read(
        "LICENSE"
    )
    assert b"$[*].case_id" in bundle.read("croissant.json")
