"""A dataset's runs side by side, for the Runs page, `report_runs` and the study report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cortex_review.batches.models import REFERENCE, Batch, Item
from cortex_review.formats import cortex
from cortex_review.runs.blind_reads import readers_tally
from cortex_review.runs.measures import AUTHORS, cases_of, results_of
from cortex_review.runs.models import Judgement, Run
from cortex_review.runs.scores import Basis, score_run, stored_summary, stored_tally
from cortex_review.runs.selectors import runs_of
from cortex_review.runs.tally import JURY, READERS, Tally, agreements, described, differences
from cortex_review.traces.models import Dataset

LABELS_NOTE = "The 18 labels are read by this app's own reader of findings, and not by CT-RATE's classifier."


def queue_scoring(run: Run) -> None:
    score_run.enqueue(
        f"Score the run {run.name}", key=f"run:{run.pk}", dataset=run.dataset.name, run_id=run.pk
    )


def tallies_of(run: Run, basis: str = AUTHORS) -> list[Tally]:
    """They have different measures, and may be of different questions."""
    if run.format == cortex.NAME:
        return [*filter(None, [stored_tally(run)]), readers_tally(run.dataset, run.name)]
    rows: Sequence[tuple[int, object, str, Mapping[str, float | None]]]
    if run.turns:
        # Each run's turns are records of its own, so the cases are told by their ids.
        ids = dict(run.dataset.records.order_by("pk").values_list("source_id", "pk"))
        rows = [(ids[one["id"]], one["id"], "", one["metrics"]) for one in cases_of(run, basis)]
    else:
        own = results_of(run, basis)
        rows = [
            (one.record, one.picture or one.id, one.place["task"], {"Accuracy": one.correct}) for one in own
        ]
    counts = {
        f"benchmark.metric:{name}": np.array(
            [[row[3][name] or 0, row[3][name] is not None] for row in rows], float
        ).T
        for name in (rows[0][3] if rows else ())
    }
    # Only a share can be given this kind of interval.
    counts = {key: own for key, own in counts.items() if own.min() >= 0 and own.max() <= 1}
    patients = np.unique([str(row[1]) for row in rows], return_inverse=True)[1]
    return [
        Tally(
            np.array([row[0] for row in rows], int), patients, np.array([row[2] for row in rows], str), counts
        )
    ]


def _column(name: str, tally: Tally) -> dict[str, Any]:
    about = {"id": None, "name": name, "scoring": False, "questions": len(tally.records)}
    return about | {"measures": tally.by_task_type(), "by_finding": [], "agreement": []}


def _cortex_column(run: Run, basis: Basis, wait: bool) -> dict[str, Any]:
    summary = stored_summary(run)
    if behind := not summary or summary["basis"] != basis.of_scores(run):
        if wait:
            score_run.run_here(f"Score the run {run.name}", dataset=run.dataset.name, run_id=run.pk)
            summary, behind = stored_summary(run), False
        else:
            queue_scoring(run)
    read = readers_tally(run.dataset, run.name)
    column: dict[str, Any] = _column(run.name, read) | {"id": run.pk, "scoring": behind}
    if summary:
        for task_type, own in column["measures"].items():
            summary["measures"][task_type] = summary["measures"].get(task_type, {}) | own
        column |= {name: summary[name] for name in ("questions", "measures", "by_finding", "agreement")}
    column["agreement"] += _with_readers(run, read)
    return column


def _with_readers(run: Run, read: Tally) -> list[dict[str, Any]]:
    """Readers who split evenly on an answer give no verdict to compare with."""
    if (counts := read.counts.get(f"answer.{READERS}")) is None:
        return []
    kept = (counts[1] > 0) & (counts[0] != 0.5)
    readers = dict(zip(read.records[kept].tolist(), (counts[0][kept] > 0.5).tolist(), strict=True))
    judges: dict[str, dict[int, bool]] = defaultdict(dict)
    compared = Item.objects.filter(batch__dataset=run.dataset, entrant=run.name).values("question__source_id")
    given = Judgement.objects.filter(judge__run=run, output__record__source_id__in=compared)
    for name, record, right in given.order_by("judge").values_list("judge__name", "output__record", "right"):
        judges[name][record] = right["answer"]
    return [one for name, own in judges.items() for one in agreements({name: own, "Blind readers": readers})]


def results_of_dataset(dataset: Dataset, basis: str = AUTHORS, wait: bool = False) -> dict[str, Any]:
    """With `wait`, a run whose scores are behind is scored here. Otherwise a worker is asked to."""
    runs = list(runs_of(dataset))
    scored_on = Basis(dataset) if any(run.format == cortex.NAME for run in runs) else None
    columns: list[dict[str, Any]] = [
        _cortex_column(run, scored_on, wait)
        if scored_on and run.format == cortex.NAME
        else _column(run.name, tallies_of(run, basis)[0]) | {"id": run.pk}
        for run in runs
    ]
    compared = Batch.objects.filter(dataset=dataset, runs__isnull=False).values_list("runs", flat=True)
    if (
        any(REFERENCE in (names or ()) for names in compared)
        and (read := readers_tally(dataset, REFERENCE)).counts
    ):
        columns.append(_column(REFERENCE, read))
    keys = [key for column in columns for key in column["measures"].get("", {})]
    return {"measures": [one._asdict() for one in described(keys)], "runs": columns}


def paired(one: Run, other: Run, task_type: str = "", basis: str = AUTHORS) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for own in tallies_of(one, basis):
        for theirs in (
            tally for tally in tallies_of(other, basis) if tally.counts.keys() & own.counts.keys()
        ):
            found |= differences(own, theirs, task_type)
    return found


def answers_of(column: Mapping[str, Any]) -> dict[str, Any]:
    """How often each judge, and the jury, found a run's answers right."""
    judges = {}
    for key, own in column["measures"].get("", {}).items():
        if key.startswith("answer.judge:") or key == f"answer.{JURY}":
            name = key.partition(":")[2] or JURY
            judges[name] = {
                "accuracy": own["value"],
                "low": own["low"],
                "high": own["high"],
                "answers": own["questions"],
            }
    return {"judges": judges}


def printed_results(dataset: Dataset, basis: str = AUTHORS) -> dict[str, Any]:
    """Every run's measures, and its differences from the first run."""
    results, runs = results_of_dataset(dataset, basis, wait=True), {run.pk: run for run in runs_of(dataset)}
    first = next(iter(runs.values()), None)
    for column in results["runs"]:
        run = runs.get(column["id"])
        column["differences"] = paired(run, first, basis=basis) if first and run and run != first else {}
    return results
