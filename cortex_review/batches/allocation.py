"""A batch before it is stored: its records in reading order, and who reads each. Previews use it too."""

import math
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from statistics import fmean

from django.db.models import F

from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch, FindingsAssignment
from cortex_review.batches.plan import Plan
from cortex_review.batches.sampling import Candidate, calibrating, candidates, draw, from_key, matching
from cortex_review.common.errors import UserError
from cortex_review.formats import cortex
from cortex_review.language.conflicts.facts import overruled_rows
from cortex_review.scoring.risk import Signals, signals_of
from cortex_review.stats.sampling import Stratum
from cortex_review.traces.models import Dataset
from cortex_review.traces.selectors import cortex_records, find_dataset

_FIRST_ROUND = 0.1


@dataclass
class Examination:
    """Its traces stay together, so that no more people than need be open one scan."""

    traces: list[Candidate]
    needs: int
    readers: list[User] = field(default_factory=list)

    def first_round(self) -> list[Candidate]:
        return [one for one in self.traces if one.early]

    def lot(self, seed: int | None) -> bytes:
        return min(self.traces, key=lambda one: (one.task_type, one.source_id)).lot(seed, "order")


@dataclass
class Layout:
    population: list[int]
    seed: int | None
    strata: list[Stratum]
    spread: list[str]
    examinations: list[Examination]


def lay_out(plan: Plan) -> Layout:
    plan.check()
    seed = secrets.randbelow(10**6) if plan.uses_chance and plan.seed is None else plan.seed
    reviewers = list(dict.fromkeys(plan.reviewers))
    population = _practised(plan) if plan.practice else matching(plan.criteria)
    chosen, strata, spread = draw(plan, population, seed)
    dataset = find_dataset(plan.criteria["dataset"])
    if plan.read != Batch.Read.TRACES and dataset.formats not in ([], [cortex.NAME]):
        raise UserError(f"Findings are read only from CORTEX traces, and {dataset.name} has other records.")
    signals = signals_of(dataset) if plan.served_in == Batch.Order.RISK else None
    if signals:
        chosen = _riskiest(chosen, signals, plan.top)
    known = calibrating(plan, chosen, seed)
    taken = {one.record for one in known}
    chosen = [one for one in chosen if one.record not in taken]
    examinations = _grouped(chosen, len(reviewers) if plan.practice else plan.readers)
    if plan.served_in == Batch.Order.RANDOM:
        examinations.sort(key=lambda one: one.lot(seed))
    if signals:
        examinations.sort(
            key=lambda one: -fmean(signals.risk(trace.record) for trace in one.first_round() or one.traces)
        )
    if plan.double_share:
        _read_twice(sorted(examinations, key=lambda one: one.lot(seed)), plan.double_share)
    _mix_in_known(examinations, known, len(reviewers))
    if plan.read == Batch.Read.FINDINGS_ONLY:
        _add_the_rest(examinations, dataset)
    for examination in examinations:
        examination.traces.sort(key=lambda one: (one.scan, one.record))
    if plan.criteria.get("conflicts"):
        _return_to_their_readers(examinations, reviewers, dataset)
    _assign_readers(examinations, reviewers)
    return Layout(
        [one.record for one in population if plan.sample or one.record not in taken],
        seed,
        strata,
        spread,
        examinations,
    )


def _practised(plan: Plan) -> list[Candidate]:
    wanted = {(one.task_type, one.source_id) for one in matching(plan.criteria)}
    if found := [one for one in from_key(plan) if (one.task_type, one.source_id) in wanted]:
        return found
    raise UserError("None of the answer key's settled traces matches the filter.")


def _riskiest(traces: list[Candidate], signals: Signals, top: int | None) -> list[Candidate]:
    """Errors are spread thinly over scans, so suspects get a round of their own before the rest."""
    if not any(signals.risk(one.record) for one in traces):
        raise UserError(
            "No trace has a flag or a low score to be ordered by. Check or score the dataset first."
        )
    ranked = sorted(traces, key=lambda one: -signals.risk(one.record))[:top]
    for at, one in enumerate(ranked):
        one.probability = None
        one.early = not top and at < math.ceil(_FIRST_ROUND * len(ranked)) and signals.suspects(one.record)
    return ranked


def _grouped(traces: Sequence[Candidate], needs: int) -> list[Examination]:
    groups = defaultdict(list)
    for one in traces:
        groups[one.examination].append(one)
    return [Examination(group, needs) for group in groups.values()]


def _read_twice(shuffled: list[Examination], share: float) -> None:
    """Picks at even steps, so that each has the same chance and an unfinished study has its share."""
    for at, examination in enumerate(shuffled):
        examination.needs += math.ceil((at + 1) * share) - math.ceil(at * share)


def _mix_in_known(examinations: list[Examination], known: list[Candidate], reviewers: int) -> None:
    """A known trace goes to the readers of its examination, if the batch has that, and else to everyone."""
    by_name = {one.traces[0].examination: one for one in examinations}
    apart = []
    for group in _grouped(known, reviewers):
        if host := by_name.get(group.traces[0].examination):
            host.traces += group.traces
        else:
            apart.append(group)
    size = len(examinations)
    for at, group in reversed(list(enumerate(apart))):
        examinations.insert((2 * at + 1) * size // (2 * len(apart)), group)


def _add_the_rest(examinations: list[Examination], dataset: Dataset) -> None:
    """Any trace of an examination may turn out to conflict with its findings, drawn or not."""
    by_name = {one.traces[0].examination: one for one in examinations}
    taken = {trace.record for one in examinations for trace in one.traces}
    for one in candidates(cortex_records(dataset)):
        if one.examination in by_name and one.record not in taken:
            one.probability = None
            by_name[one.examination].traces.append(one)


def _return_to_their_readers(
    examinations: list[Examination], reviewers: list[User], dataset: Dataset
) -> None:
    """Only a reader who gave the findings is shown their conflicts. The least overruled goes first."""
    answered = FindingsAssignment.objects.filter(
        batch__dataset=dataset, batch__practice=False, reviews__revision=F("revision")
    ).order_by("reviews__list__outcomes__pk")
    overruled = {
        (name, reader): len(overruled_rows(own, outcome or own))
        for name, reader, own, outcome in answered.values_list(
            "examination", "reader", "reviews__answers", "reviews__list__outcomes__answers"
        )
    }
    for one in examinations:
        name = one.traces[0].examination
        theirs = {
            reader: overruled[name, reader.pk] for reader in reviewers if (name, reader.pk) in overruled
        }
        one.readers += sorted(theirs, key=theirs.__getitem__)[: one.needs]


def _assign_readers(examinations: list[Examination], reviewers: list[User]) -> None:
    """Gives each to the readers with the least work, in changing pairs, so agreement covers the team."""
    load: Counter[int] = Counter()
    together: Counter[tuple[int, int]] = Counter()
    for examination in examinations:
        size, team = len(examination.traces), examination.readers

        def burden(reader: User, team: list[User] = team) -> int:
            return load[reader.pk] + sum(together[reader.pk, other.pk] for other in team)

        while len(team) < examination.needs:
            team.append(min((reader for reader in reviewers if reader not in team), key=burden))
        load.update({reader.pk: size for reader in team})
        together.update({(one.pk, other.pk): size for one, other in permutations(team, 2)})
