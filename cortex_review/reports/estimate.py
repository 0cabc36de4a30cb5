"""How much of a dataset is sound, estimated from a batch that is a probability sample of it."""

from typing import Any

import numpy as np

from cortex_review.batches.models import Batch, Item
from cortex_review.batches.summary import describe_population
from cortex_review.common.bulk import columns_of
from cortex_review.common.text import count
from cortex_review.formats import FORMATS, cortex
from cortex_review.reports.population import Population
from cortex_review.reports.review_arrays import Items, positions, reads_of
from cortex_review.scans.models import Scan
from cortex_review.stats.agreement import Estimate
from cortex_review.stats.survey import survey

FEW_PATIENTS, FEW_WITH_ERRORS = 30, 10
_MUCH_SKIPPED = 0.05


class ItemFaults:
    """For each item, the share of its readers who found a fault, or the adjudicator's decision."""

    def __init__(self, items: Items) -> None:
        self.reads, self.size = reads_of(items)[0], len(items)
        self.ruled = {at: stages for at, stages, without_scan in items.rulings() if not without_scan}
        self.readers = np.bincount(self.reads.item, minlength=self.size)
        self.given = ((self.readers > 0) | np.isin(np.arange(self.size), list(self.ruled))) & ~items.excluded

    def faulty(self, stage: str = "") -> np.ndarray:
        found = self.reads.faulty[:, [key.startswith(stage) for key in self.reads.stages]].any(axis=1)
        shares = np.bincount(self.reads.item, found, self.size) / np.maximum(1, self.readers)
        shares[list(self.ruled)] = [any(key.startswith(stage) for key in one) for one in self.ruled.values()]
        return shares


def why_no_estimate(batch: Batch) -> str | None:
    if batch.runs:
        return (
            "It compares models' outputs, which say nothing of the dataset's own traces. See the Runs page."
        )
    if batch.practice:
        return "A practice batch is not used for an estimate."
    if batch.read == Batch.Read.FINDINGS_ONLY or batch.of_conflicts:
        return "Only traces that conflict with readers' findings are read, so they are not typical."
    if batch.order == Batch.Order.RISK:
        return "The batch is ordered by risk, so the traces read are not typical. Draw a random sample."
    # A filter by finding, like a search, only narrows the population, which the estimate then names.
    if batch.criteria.get("flag"):
        return "The traces were chosen by their flags, so they are not typical. Draw a random sample."
    pending = batch.items.filter(state=Item.State.PENDING).exclude(scan__status=Scan.Status.EXCLUDED)
    if batch.order != Batch.Order.RANDOM and pending.exists():
        return "The batch is not read in random order, so the traces read so far are not a random sample."
    return None


def estimate_soundness(batch: Batch) -> dict[str, Any]:
    if reason := why_no_estimate(batch):
        return {"unavailable": reason, "estimate": None}
    items = Items(batch)
    faults, weight = ItemFaults(items), _weights(items)
    observed, kinds = faults.given, _account_for(items, faults.given)
    if not observed.any():
        return {"unavailable": "No trace has been read with its scan yet.", "estimate": None}
    population, faulty = Population(items), faults.faulty()
    signals = population.signals(scores := population.scores())

    def row(errors: np.ndarray, task_type: int | None = None) -> dict[str, Any]:
        rows = np.flatnonzero(observed if task_type is None else observed & (items.task_type == task_type))
        errors, weights, size = errors[rows], weight[rows], population.size(task_type)
        # The part that was sampled most thinly gives most of the variance, so its fraction is the one used.
        unread = 1 - weights.sum() / weights.max() / size if size > len(rows) else 0 if size > 0 else 1
        predictors = population.predictors(signals, rows, task_type)
        found = survey(
            errors, weights if unread else np.ones(len(rows)), items.patient[rows], predictors, unread
        )
        # The traces that were read set bounds on the share, whatever the others hold.
        known = ((len(rows) - errors.sum()) / size, 1 - errors.sum() / size) if size > len(rows) else (0, 1)
        counts = {"traces": len(rows), "faulty": int(np.count_nonzero(errors)), "gain": found.gain}
        return counts | _sound(found.estimate, known) | {"plain": _sound(found.plain, known)}

    stages = [stage for name in batch.dataset.formats or [cortex.NAME] for stage in FORMATS[name].STAGES]
    overall, accounting = row(faulty), {kind: int(which.sum()) for kind, which in kinds.items()}
    patients, with_errors = (len(np.unique(items.patient[of])) for of in (observed, observed & (faulty > 0)))
    census, less = population.size() == overall["traces"], population.excluded
    skipped = weight[kinds["skipped"]].sum()
    return {
        "unavailable": None,
        "estimate": {
            "population": describe_population(batch) + (f", less {less:,} excluded" if less else ""),
            "census": census,
            "sound": {name: overall[name] for name in Estimate._fields},
            **{name: overall[name] for name in ("plain", "traces", "faulty", "gain")},
            "by_stage": [{"name": stage, **row(faults.faulty(stage))} for stage in stages],
            "by_task_type": [
                {"name": items.records.task_types[kind], **row(faulty, kind)}
                for kind in np.unique(items.task_type[observed]).tolist()
            ],
            "patients": patients,
            "judge": scores and str(scores.judge),
            "accounting": accounting,
            "extremes": _extremes(weight[observed], faulty[observed], skipped, overall["plain"]["value"]),
            "warnings": [] if census else _warnings(patients, with_errors, overall["traces"], accounting),
        },
    }


def _sound(errors: Estimate, known: tuple[float, float]) -> dict[str, float | None]:
    value, high, low = (None if part is None else float(np.clip(1 - part, *known)) for part in errors)
    return {"value": value, "low": low, "high": high}


def items_counted(batch: Batch, tag: str) -> np.ndarray:
    """`tag` is a kind of the accounting, or `traces` or `faulty`, perhaps with :stage:KEY or :type:NAME."""
    name, by, value = [*tag.split(":", 2), "", ""][:3]
    faults = ItemFaults(items := Items(batch))
    kinds = _account_for(items, faults.given) | {
        "traces": faults.given,
        "faulty": faults.given & (faults.faulty(value if by == "stage" else "") > 0),
    }
    chosen = kinds.get(name, np.zeros(len(items), bool))
    if by == "type":
        chosen = chosen & np.array([one == value for one in items.records.task_types])[items.task_type]
    return items.pk[chosen]


def _weights(items: Items) -> np.ndarray:
    sampled = items.batch.items.filter(known__isnull=True, probability__gt=0, probability__lt=1)
    (pk, probability), weights = columns_of(sampled, "pk", "probability"), np.ones(len(items))
    weights[positions(items.pk, pk)] = 1 / np.array(probability, float)
    return weights


def _account_for(items: Items, observed: np.ndarray) -> dict[str, np.ndarray]:
    """Every judged trace counts, settled or not, because leaving out disputes would hide errors."""
    pending, disputed = map(items.are, (Item.State.PENDING, Item.State.DISPUTED))
    unjudged = ~observed & ~items.excluded
    skipped = unjudged & items.skipped()
    unfinished = unjudged & ~skipped & pending & items.showable
    return {
        "settled": observed & ~pending & ~disputed,
        "disputed": observed & disputed,
        "partly_read": observed & pending,
        "skipped": skipped,
        "without_scan": unjudged & ~skipped & ~unfinished,
        "unfinished": unfinished,
        "excluded": items.excluded,
    }


def _extremes(weights: np.ndarray, faulty: np.ndarray, skipped: float, sound: float) -> list[float]:
    """The estimate if every skipped trace and every difference between readers went one way, or the other."""
    read, split = weights.sum(), weights * ((faulty > 0) & (faulty < 1))
    worst, best = sound * read - split @ (1 - faulty), sound * read + split @ faulty + skipped
    return [float(np.clip(total / (read + skipped), 0, 1)) for total in (worst, best)]


def _warnings(patients: int, with_errors: int, read: int, accounting: dict[str, int]) -> list[str]:
    warnings = []
    if patients < FEW_PATIENTS:
        doubt = f"With fewer than {FEW_PATIENTS}, the intervals are doubtful."
        warnings.append(f"It rests on {count(patients, 'patient')}. {doubt}")
    if with_errors < FEW_WITH_ERRORS:
        doubt = f"With fewer than {FEW_WITH_ERRORS}, how they cluster is poorly known."
        warnings.append(f"Errors were found in {count(with_errors, 'patient')}. {doubt}")
    if accounting["skipped"] > _MUCH_SKIPPED * read:
        warnings.append("Many traces were skipped, and they may differ from those that were judged.")
    if accounting["without_scan"]:
        warnings.append(
            "Some traces have no scan to be read with. The estimate takes them to be like the rest."
        )
    return warnings
