"""Scores a run on a CORTEX dataset. The scores stay in the cache until what they rest on changes."""

import gzip
import hashlib
import io
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import orjson
from django.db.models import Count, Max

from cortex_review.common.storage import SharedPath, remove, shared_folder, writing
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.language.checks.parallel import in_processes
from cortex_review.language.conflicts.facts import Fact, facts_of
from cortex_review.reviews.models import FindingsList
from cortex_review.reviews.settled_findings import latest_outcomes
from cortex_review.runs.judges import judge_counts
from cortex_review.runs.metrics.reading import Reading, read_many
from cortex_review.runs.metrics.stages import OUTCOMES, counts_of, findings_of
from cortex_review.runs.models import Output, Run
from cortex_review.runs.questions import identities
from cortex_review.runs.tally import Tally, agreements
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import cortex_records
from cortex_review.traces.stated_findings import rules_digest

# Increase this when outputs are read or counted differently, so that runs are scored again.
SCORING_VERSION = 1
_CHUNK = 250
_ARRAYS = ("records", "patients", "task_types", "findings", "finding_names")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _folder(dataset: Dataset, run: Run | None) -> SharedPath:
    return shared_folder("cache") / "runs" / str(dataset.pk) / str(run.pk if run else "reference")


def forget_scores(run: Run) -> None:
    remove(_folder(run.dataset, run))


def forget_dataset_scores(dataset_id: int) -> None:
    remove(shared_folder("cache") / "runs" / str(dataset_id))


def _usable_outcomes() -> Any:
    return (
        latest_outcomes()
        .filter(list__batch__practice=False, list__scan__exclusion="", without_scan=False)
        .exclude(state=FindingsList.State.DISPUTED)
    )


class Basis:
    """Digests of what scores rest on. A time tells a row from one that had its id before a restore."""

    def __init__(self, dataset: Dataset) -> None:
        latest = dataset.imports.filter(complete=True).aggregate(Max("pk"))
        self.texts = _digest(SCORING_VERSION, rules_digest(), dataset.created_at, latest)
        outcomes = _usable_outcomes().aggregate(Max("pk"), Count("pk"))
        # Adding a DICOM series says which patient and examination its scan is of.
        scans = Scan.objects.aggregate(Count("patient", distinct=True), Count("examination", distinct=True))
        self.findings = _digest(outcomes, scans)

    def of_readings(self, run: Run | None) -> str:
        return _digest(self.texts, run and run.created_at)

    def of_scores(self, run: Run) -> str:
        return _digest(
            self.of_readings(run),
            self.findings,
            list(run.judges.order_by("pk").values_list("pk", "changed_at")),
        )


def stored_summary(run: Run) -> dict[str, Any] | None:
    """It is that of this very run, but may be behind: see its `basis`."""
    with suppress(FileNotFoundError, ValueError):
        summary: dict[str, Any] = orjson.loads((_folder(run.dataset, run) / "summary.json").read_bytes())
        return summary if summary["run"] == _digest(run.created_at) else None
    return None


def stored_tally(run: Run) -> Tally | None:
    try:
        stored = np.load(io.BytesIO((_folder(run.dataset, run) / "tally.npz").read_bytes()))
    except FileNotFoundError:
        return None
    counts = {key: stored[f"counts{at}"] for at, key in enumerate(stored["keys"].tolist())}
    return Tally(counts=counts, **{name: stored[name] for name in _ARRAYS})


@task(BULK)
def score_run(attempt: Attempt, *, dataset: str, run_id: int) -> dict[str, Any]:
    """`dataset` is its dataset's name, by which a rename or a deletion knows of the job."""
    if not (run := Run.objects.complete().filter(pk=run_id).select_related("dataset").first()):
        return {"scored": 0}
    basis = Basis(run.dataset)
    stamp, summary = basis.of_scores(run), stored_summary(run)
    if summary and summary["basis"] == stamp and stored_tally(run):
        return {"scored": summary["questions"]}
    changed = _follow_new_versions(run)
    tally = _tally(
        run, _readings(attempt, run.dataset, None, basis), _readings(attempt, run.dataset, run, basis)
    )
    if changed:
        outdated = np.isin(tally.records, list(changed))
        tally.counts["output.outdated"] = np.array([outdated, np.ones_like(outdated)], np.int16)
    verdicts = judge_counts(run, tally)
    arrays: dict[str, Any] = {name: getattr(tally, name) for name in _ARRAYS} | {
        "keys": np.array(list(tally.counts))
    }
    arrays |= {f"counts{at}": one for at, one in enumerate(tally.counts.values())}
    with writing(_folder(run.dataset, run) / "tally.npz") as file:
        np.savez_compressed(file, **arrays)
    summary = {
        "run": _digest(run.created_at),
        "basis": stamp,
        "questions": len(tally.records),
        "measures": tally.by_task_type(),
        "by_finding": tally.by_finding(),
        "agreement": list(agreements(verdicts)),
    }
    with writing(_folder(run.dataset, run) / "summary.json") as file:
        file.write(orjson.dumps(summary))
    return {"scored": len(tally.records)}


def _follow_new_versions(run: Run) -> set[int]:
    """An output stays with its question when the dataset is imported again. Returns those that changed."""
    behind = run.outputs.filter(record__superseded=True)
    if not (outputs := dict(behind.values_list("record", "pk"))):
        return set()
    earlier = identities(Record.objects.filter(pk__in=behind.values("record")))
    later = identities(cortex_records(run.dataset).filter(source_id__in=behind.values("record__source_id")))
    current = {own: pk for pk, own in later.items()}
    moved = [
        Output(pk=pk, record_id=current[earlier[old]])
        for old, pk in outputs.items()
        if earlier[old] in current
    ]
    Output.objects.bulk_update(moved, ["record"], batch_size=_CHUNK)
    left = {own[:2] for own in earlier.values() if own not in current}
    return {pk for pk, own in later.items() if own[:2] in left}


def _readings(attempt: Attempt, dataset: Dataset, run: Run | None, basis: Basis) -> dict[int, Reading]:
    """By record: of the run's outputs, or of the reference traces. Reading is most of the work of scoring."""
    place, stamp = _folder(dataset, run) / "readings.jsonl.gz", basis.of_readings(run).encode()
    with suppress(OSError, EOFError), gzip.open(io.BytesIO(place.read_bytes())) as lines:
        if lines.readline().strip() == stamp:
            return _interned(map(orjson.loads, lines))
    # Texts about one examination share many sentences, and a sentence that was just read is not read again.
    rows = (
        run.outputs.order_by("record__scan__examination")
        if run
        else cortex_records(dataset).order_by("scan__examination")
    )
    ids = list(rows.values_list("pk", flat=True))

    def chunks() -> Iterator[list[Any]]:
        for start in range(0, len(ids), _CHUNK):
            attempt.report(start / len(ids))
            own = ids[start : start + _CHUNK]
            if run:
                yield list(Output.objects.filter(pk__in=own).values_list("record", "record__text", "text"))
            else:
                yield [(*row, None) for row in Record.objects.filter(pk__in=own).values_list("pk", "text")]

    found = _interned(row for chunk in in_processes(read_many, chunks(), len(ids)) for row in chunk)
    with writing(place) as file, gzip.open(file, "wb", 1) as lines:
        lines.write(stamp + b"\n")
        lines.writelines(orjson.dumps([pk, tuple(reading)]) + b"\n" for pk, reading in found.items())
    return found


def _interned(rows: Iterator[Any]) -> dict[int, Reading]:
    """Traces of one scan say much the same, so equal values are held once."""
    known: dict[Any, Any] = {}

    def once(value: Any) -> Any:
        frozen = tuple(map(once, value)) if isinstance(value, list | tuple) else value
        return known.setdefault(frozen, frozen) if isinstance(frozen, tuple | str) else frozen

    return {pk: Reading(*map(once, reading)) for pk, reading in rows}


def _readers_findings(dataset: Dataset) -> dict[str, list[Fact]]:
    """By examination, the latest from any batch: they are about the scan, whichever traces were read."""
    outcomes = _usable_outcomes().filter(
        list__examination__in=cortex_records(dataset).values("scan__examination")
    )
    rows = outcomes.order_by("pk").values_list("list__examination", "list__rows", "answers", "added")
    return {examination: facts_of(*given) for examination, *given in rows.iterator(100)}


def _tally(run: Run, references: Mapping[int, Reading], outputs: Mapping[int, Reading]) -> Tally:
    rows = (
        cortex_records(run.dataset)
        .order_by("pk")
        .values_list("pk", "task_type", "scan__patient", "scan__examination")
    )
    questions: list[tuple[Any, ...]] = [
        (pk, *map(sys.intern, own)) for pk, *own in rows.iterator() if pk in references
    ]
    facts, missing = _readers_findings(run.dataset), Reading()
    cells: dict[str, array[int]] = defaultdict(lambda: array("i"))
    names: dict[str, int] = {}
    findings = array("i")
    for at, (pk, task_type, _, examination) in enumerate(questions):
        output, reference = outputs.get(pk, missing), references[pk]
        for key, own in counts_of(output, reference, task_type == "report", facts.get(examination, ())):
            cells[key].extend((at, *own))
        for name, outcome in findings_of(output, reference):
            findings.extend((at, names.setdefault(name, len(names)), OUTCOMES.index(outcome)))
    counts = {}
    while cells:
        key, own_cells = cells.popitem()
        table = np.reshape(own_cells, (-1, 5 if key == "labels.crg" else 3)).T
        counts[key] = np.zeros((len(table) - 1, len(questions)), np.int16)
        counts[key][:, table[0]] = table[1:]
    records, task_types, patients = ([row[at] for row in questions] for at in range(3))
    return Tally(
        np.array(records),
        np.unique(patients, return_inverse=True)[1],
        np.array(task_types),
        counts,
        np.array(findings, np.int32).reshape(-1, 3),
        np.array(list(names), str),
    )
