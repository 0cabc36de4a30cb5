"""The rule checks: what they find, what they put first, how long they take. And what reading once saves."""

import json
import os
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Any

from benchmarks.measuring import timed, watched
from benchmarks.planted import detection, flags_of, read_set, spoiled
from benchmarks.release import SIZES, scan_name, write_release
from benchmarks.results import Result
from benchmarks.scans import Scans
from cortex_review.demo.traces import phantom_records
from cortex_review.demo.traces import planted_errors as demo_errors
from cortex_review.formats import cortex
from cortex_review.formats.verdicts import ACCEPT, REJECT, Verdict
from cortex_review.reviews.read_once import Lesson, lesson_of, recall
from cortex_review.scoring.risk import flag_risk
from tests.servers import Person, Site

_KINDS = {
    "within": "that show within the trace",
    "consistent": "consistent within the trace",
    "shared": "shared by the whole scan",
}


def planted_errors(_: Any) -> Iterator[Result]:
    for with_report in (True, False):
        flagged, total = detection(read_set("held_out"), with_report)
        sound, given = (flagged.pop("sound", 0), total.pop("sound")), "with" if with_report else "without"
        yield Result(
            f"Planted errors found {given} reports, of {total.total()}",
            100 * flagged.total() / total.total(),
            "%",
            at_least=90,
        )
        yield Result(f"Sound traces flagged, of {sound[1]}", 100 * sound[0] / sound[1], "%", at_most=4.9)
        for kind in sorted(total) if with_report else ["consistent"]:
            yield Result(f"Found: {kind}, of {total[kind]}", 100 * flagged[kind] / total[kind], "%")


def _planted(
    kind: str, scan: dict[str, Any], chance: random.Random
) -> tuple[list[dict[str, Any]], list[bool]]:
    """A shared error is in the report and in every trace, so the text is just that of a sound scan."""
    if kind == "shared":
        return scan["traces"], [chance.random() < 0.05] * len(scan["traces"])
    traces, faulty = [], []
    for trace in scan["traces"]:
        errors = [one for one in trace["errors"] if (one["kind"] == "consistent") == (kind == "consistent")]
        faulty.append(bool(errors) and chance.random() < 0.05 / scan["eligible"][kind])
        traces.append(spoiled(trace, chance.choice(errors)) if faulty[-1] else trace)
    return traces, faulty


def risk_order(_: Any) -> Iterator[Result]:
    scans, chance = read_set("held_out"), random.Random(0)
    traces = [trace for scan in scans for trace in scan["traces"]]
    share = {
        kind: sum(
            any((one["kind"] == "consistent") == (kind == "consistent") for one in trace["errors"])
            for trace in traces
        )
        / len(traces)
        for kind in ("within", "consistent")
    }
    for kind, name in _KINDS.items():
        risks, faulty = {}, []
        for scan in scans * 40:
            planted, own = _planted(kind, scan | {"eligible": share}, chance)
            for flags, is_faulty in zip(flags_of(planted, scan["report"]), own, strict=True):
                risks[len(faulty)] = flag_risk({flag.check for flag in flags})
                faulty.append(is_faulty)
        order = sorted(range(len(faulty)), key=lambda at: (-risks[at], chance.random()))
        found = sum(faulty[at] for at in order[: len(order) // 10])
        yield Result(
            f"Errors {name}, in the first tenth",
            100 * found / sum(faulty),
            "%",
            at_least=80 if kind == "within" else None,
        )


def cost(site: Site, title: str, *command: Any, at_most: float | None = None) -> Iterator[Result]:
    """The processor time and the memory include those of the command's own processes."""
    before = os.times()
    with (site.folder / "output").open("w") as output:
        memory = watched(subprocess.Popen([site.command, *command], env=site.environment, stdout=output))
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    yield Result(title, after.elapsed - before.elapsed, "s", at_most=at_most)
    yield Result(f"{title}: processor time", used, "s")
    yield Result(f"{title}: memory", memory, "MiB")


def median_ms(admin: Person, paths: list[str]) -> float:
    return 1000 * median(timed(partial(admin.request, "GET", path))[0] for path in paths)


def whole_release(scans: Scans) -> Iterator[Result]:
    with Site(Path(mkdtemp(dir=scans.folder))) as site:
        site.run("import_traces", write_release(scans.folder / "release-1"), "--dataset", "d")
        whole = f"on {sum(SIZES.values()):,} traces"
        yield from cost(site, f"`check_traces` {whole}", "check_traces", "--dataset", "d", at_most=180)
        yield from cost(site, f"`list_findings --json` {whole}", "list_findings", "--dataset", "d", "--json")
        admin = site.person("admin", "admin")
        site.serve("serve", "--port", 0, "--no-workers")
        [dataset] = admin.get("datasets/")
        totals = f"datasets/{dataset['id']}/findings/"
        yield Result("The dataset's totals of findings", median_ms(admin, [totals] * 5), "ms", at_most=1000)
        search = f"records/?dataset=d&finding={admin.get(totals)['findings'][0]['finding']}"
        yield Result("Filtering by the commonest finding", median_ms(admin, [search] * 5), "ms", at_most=500)
        # Each examination is asked for once, so that its sentences have not been read before.
        found = (admin.get(f"scans/?name={scan_name(number)}")["results"][0] for number in range(1000, 1021))
        lists = [f"scans/{scan['id']}/findings/" for scan in found]
        taken, traces = median_ms(admin, lists), admin.get(lists[0])["traces"]
        yield Result(f"An examination's list of findings, from {traces} traces", taken, "ms", at_most=200)


def words_left(_: Any) -> Iterator[Result]:
    """For a reader of the demo who rejects each planted error and accepts the rest."""
    lessons: dict[str, list[Lesson]] = {}
    words: Counter[str] = Counter()
    for record in phantom_records():
        earlier, planted = lessons.setdefault(record["image"], []), demo_errors().get(record["id"])
        trace = cortex.read(json.dumps(record), cortex.outline(record, "").spans)
        texts = {stage.key: stage.text for stage in trace.stages}
        for span in recall(trace, earlier)["accepted"]:
            words["marked"] += len(texts[span["stage"]][span["start"] : span["end"]].split())
        words["all"] += sum(len(text.split()) for text in texts.values())
        verdicts = [
            Verdict(key, REJECT, reasons=[planted.reason])
            if planted and planted.stage == key
            else Verdict(key, ACCEPT)
            for key in texts
        ]
        earlier.append(lesson_of(trace, verdicts))
    yield Result(
        f"Words left to read in the demo, of {words['all']:,}",
        100 * (1 - words["marked"] / words["all"]),
        "%",
    )
