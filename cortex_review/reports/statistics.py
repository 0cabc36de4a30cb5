"""What a batch's readers found. Every statistic has a tag, which also selects the traces behind it."""

from typing import Any

import numpy as np

from cortex_review.batches.models import Batch
from cortex_review.formats.verdicts import REASONS, VERDICTS
from cortex_review.reports.reader_accuracy import calibration_scores
from cortex_review.reports.review_arrays import ABSENT, ACCEPTED, Items, Reads, reads_of
from cortex_review.stats.agreement import UNRATED, agreement
from cortex_review.stats.survey import survey


def _shares(reads: Reads) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each share, the reviews that count towards it, and the reviews that it is a share of."""
    every = np.ones(len(reads.item), bool)
    answer_stands = reads.of_stage(reads.verdict, "answer", ABSENT) == ACCEPTED
    basis = reads.of_stage(reads.faulty, "observation", False) | reads.of_stage(reads.faulty, "reason", False)
    return {
        "changed": (((reads.verdict != ACCEPTED) & (reads.verdict != ABSENT)).any(axis=1), every),
        "substantive": (reads.faulty.any(axis=1), every),
        "significant": (reads.significant, every),
        "unmoved": (reads.slices_seen <= 1, ~np.isnan(reads.slices_seen)),
        "shaky_answer": (answer_stands & basis, answer_stands),
    }


def _double_read(reads: Reads, stage: str, unassisted: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The items on which several readers judged this stage, and their verdicts with a column a reader."""
    verdict = reads.of_stage(reads.verdict, stage, ABSENT)
    given = (verdict != ABSENT) & ~(reads.of_stage(reads.assisted, stage, False) & unassisted)
    given &= np.bincount(reads.item, given)[reads.item] > 1
    (items, row), (readers, column) = (
        np.unique(one[given], return_inverse=True) for one in (reads.item, reads.reader)
    )
    ratings = np.full((len(items), len(readers)), UNRATED, np.int8)
    ratings[row, column] = verdict[given]
    return items, ratings


def _differ(ratings: np.ndarray) -> np.ndarray:
    return ratings.max(axis=1, initial=0) != np.where(ratings == UNRATED, 127, ratings).min(
        axis=1, initial=127
    )


def describe_agreement(ratings: np.ndarray, categories: int, patients: list[Any]) -> dict[str, Any]:
    found = agreement(ratings, categories, patients)
    kappa = "cohen" if "cohen" in found else "fleiss"
    named = {"raw": found["raw"], "ac1": found["ac1"], "kappa": found[kappa], "alpha": found["alpha"]}
    sizes = {"items": len(ratings), "patients": len(set(patients)), "differ": int(_differ(ratings).sum())}
    return {**sizes, "kappa_kind": kappa} | {name: one._asdict() for name, one in named.items()}


def _agreements(reads: Reads, patients: np.ndarray, unassisted: bool = False) -> list[dict[str, Any]]:
    rows = []
    for stage in reads.stages:
        items, ratings = _double_read(reads, stage, unassisted)
        if len(items):
            rows.append(
                {"stage": stage, **describe_agreement(ratings, len(VERDICTS), patients[items].tolist())}
            )
    return rows


def batch_statistics(batch: Batch) -> dict[str, Any]:
    current, first = reads_of(items := Items(batch))
    patients, task_type = items.patient[current.item], items.task_type[current.item]

    def share(hits: np.ndarray, of: np.ndarray) -> dict[str, Any]:
        """`hits` and `of` hold each review's numerator and denominator."""
        kept = of > 0
        return survey(hits[kept] / of[kept], of[kept].astype(float), patients[kept]).estimate._asdict()

    def tally(name: str, cells: np.ndarray) -> dict[str, Any]:
        cells = cells & (current.verdict != ABSENT)
        counts = np.bincount(current.verdict[cells], minlength=len(VERDICTS)).tolist()
        faulty = (current.faulty & cells).sum(axis=1)
        errors = {
            "faulty": int(faulty.sum()),
            "of": sum(counts),
            "substantive": share(faulty, cells.sum(axis=1)),
        }
        return {"name": name, **dict(zip(VERDICTS, counts, strict=True)), **errors}

    assisted, stages = int(first.assisted.sum()), np.arange(len(current.stages))
    return {
        "reviews": len(current.item),
        "shares": [
            {"name": name, "count": int(hits.sum()), "of": int(of.sum()), **share(hits, of.astype(int))}
            | {"traces": len(np.unique(current.item[hits]))}
            for name, (hits, of) in _shares(current).items()
        ],
        "by_stage": [
            tally(current.stages[at], stages == at) for at in stages[(current.verdict != ABSENT).any(axis=0)]
        ],
        "by_task_type": [
            tally(items.records.task_types[at], (task_type == at)[:, None]) for at in np.unique(task_type)
        ],
        "reasons": dict(zip(REASONS, current.reasons.sum(axis=0).tolist(), strict=True)),
        "agreement": _agreements(first, items.patient),
        "assisted": assisted,
        "agreement_unassisted": _agreements(first, items.patient, unassisted=True) if assisted else [],
        "calibration": calibration_scores(batch),
    }


def _tagged(reads: Reads, items: Items, tag: str) -> np.ndarray:
    kind, _, value = tag.partition(":")
    name, _, verdict = value.rpartition(":")
    if tag in (shares := _shares(reads)):
        return shares[tag][0]
    if kind == "reason" and value in REASONS:
        return reads.reasons[:, REASONS.index(value)] > 0
    cells = {"faulty": reads.faulty} | {one: reads.verdict == at for at, one in enumerate(VERDICTS)}
    if kind == "stage" and verdict in cells:
        return reads.of_stage(cells[verdict], name, False)
    if kind == "type" and verdict in cells and name in (task_types := items.records.task_types):
        return (items.task_type[reads.item] == task_types.index(name)) & cells[verdict].any(axis=1)
    return np.zeros(len(reads.item), bool)


def items_found(batch: Batch, tag: str) -> np.ndarray:
    kind, _, stage = tag.partition(":")
    current, first = reads_of(items := Items(batch))
    if kind.removesuffix("_unassisted") not in ("compared", "differ"):
        return items.pk[current.item[_tagged(current, items, tag)]]
    paired, ratings = _double_read(first, stage, unassisted=kind.endswith("_unassisted"))
    return items.pk[paired[_differ(ratings)] if kind.startswith("differ") else paired]
