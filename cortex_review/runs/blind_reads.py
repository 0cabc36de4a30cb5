"""What readers made of a run's outputs in blind comparisons."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, F, OuterRef, QuerySet

from cortex_review.batches.models import Assignment, Item
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.formats.verdicts import is_faulty
from cortex_review.reviews.models import Ranking, StageVerdict
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.runs.tally import READERS, Tally
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import cortex_records


class _Output(NamedTuple):
    question: int
    patient: str
    task_type: str
    stages: set[str]


def _outputs(dataset: Dataset, items: QuerySet[Item]) -> dict[int, _Output]:
    """By item. A question is known by its latest version, whichever was read."""
    replaced = items.filter(question__superseded=True).values("question__source_id")
    # The search reads the whole dataset's index, so it is made only when there is something to find.
    latest = (
        cortex_records(dataset).filter(source_id__in=replaced) if replaced.exists() else Record.objects.none()
    )
    current = {tuple(own): pk for pk, *own in latest.values_list("pk", "task_type", "source_id")}
    about = ("pk", "question", "question__source_id", "question__task_type", "scan__patient", "record__spans")
    return {
        pk: _Output(
            current.get((task_type, source_id), question),
            patient,
            task_type,
            {stage for stage, _, start, end in spans if end > start},
        )
        for pk, question, source_id, task_type, patient, spans in items.values_list(*about)
    }


def readers_tally(dataset: Dataset, entrant: str) -> Tally:
    """A question counts once, as the share of its readers who found a stage sound, or as its adjudicator did.

    A stage that the output lacks is not sound. Reviews made without the scan are left out.
    """
    every = Item.objects.filter(batch__dataset=dataset, entrant=entrant, scan__exclusion="")
    items = every.exclude(state=Item.State.EXCLUDED)
    about = _outputs(dataset, every)
    if not about:
        return Tally(np.array([], int), np.array([], int), np.array([], str), {})
    verdicts = StageVerdict.objects.filter(
        review__assignment__item__in=items,
        review__revision=F("review__assignment__revision"),
        review__assignment__state=Assignment.State.SUBMITTED,
        review__without_scan=False,
    )
    sound: dict[int, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    rows = verdicts.values_list("review__assignment__item", "review", "stage", "verdict", "reasons")
    for item, review, stage, verdict, reasons in rows:
        sound[item][review].update([] if is_faulty(verdict, reasons) else [stage])
    for item, ruling in latest_resolutions().filter(item__in=items).values_list("item", "adjudication"):
        if ruling and not ruling["without_scan"]:
            passed = (one for one in ruling["verdicts"] if not is_faulty(one["verdict"], one["reasons"]))
            sound[item] = {0: {one["stage"] for one in passed}}
    # An empty output counts once its question has been read, even if its reader skipped it.
    read = Assignment.objects.filter(
        batch=OuterRef("batch"), item__question=OuterRef("question"), state=Assignment.State.SUBMITTED
    )
    for item in every.filter(Exists(read)).values_list("pk", flat=True):
        if item in about and not about[item].stages:
            sound[item] = {0: set()}
    shares: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item in sound.keys() & about.keys():
        for stage in STAGE_NAMES:
            shares[f"{stage}.{READERS}"][about[item].question] += [
                stage in own & about[item].stages for own in sound[item].values()
            ]
    rankings = Ranking.objects.filter(batch__dataset=dataset, question__in=every.values("question"))
    for ranks, runs in rankings.values_list("ranks", "batch__runs"):
        # A reader who was handed only some of a question's outputs cannot say which is best.
        for item in about.keys() & set(map(int, ranks)) if len(ranks) == len(runs or ()) else ():
            shares["output.first"][about[item].question].append(ranks[str(item)] == min(ranks.values()))
    questions = {one.question: one for one in about.values()}
    records = sorted(questions)
    counts = {
        key: np.array(
            [[np.mean(own[one]) if one in own else 0 for one in records], [one in own for one in records]]
        )
        for key, own in shares.items()
    }
    patients = np.unique([questions[one].patient for one in records], return_inverse=True)[1]
    task_types = np.array([questions[one].task_type for one in records], str)
    return Tally(np.array(records, int), patients, task_types, counts)
