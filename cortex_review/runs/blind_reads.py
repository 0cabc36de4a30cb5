"""What readers made of a run's outputs in blind comparisons."""

from collections import defaultdict

import numpy as np
from django.db.models import F

from cortex_review.batches.models import Assignment, Item
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.formats.verdicts import is_faulty
from cortex_review.reviews.models import Ranking, StageVerdict
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.runs.tally import READERS, Tally
from cortex_review.traces.models import Dataset


def readers_tally(dataset: Dataset, entrant: str) -> Tally:
    """A question counts once, as the share of its readers who found a stage sound, or as its adjudicator did.

    A stage that the output lacks is not sound. Reviews made without the scan are left out.
    """
    items = Item.objects.filter(batch__dataset=dataset, entrant=entrant, scan__exclusion="").exclude(
        state=Item.State.EXCLUDED
    )
    about = {
        pk: own for pk, *own in items.values_list("pk", "question", "scan__patient", "question__task_type")
    }
    verdicts = StageVerdict.objects.filter(
        review__assignment__item__in=items,
        review__revision=F("review__assignment__revision"),
        review__assignment__state=Assignment.State.SUBMITTED,
        review__without_scan=False,
    )
    sound: dict[int, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for item, review, stage, verdict, reasons in (
        verdicts.values_list("review__assignment__item", "review", "stage", "verdict", "reasons")
        if about
        else ()
    ):
        sound[item][review].update([] if is_faulty(verdict, reasons) else [stage])
    for item, ruling in (
        latest_resolutions().filter(item__in=items).values_list("item", "adjudication") if about else ()
    ):
        if ruling and not ruling["without_scan"]:
            sound[item] = {
                0: {
                    one["stage"]
                    for one in ruling["verdicts"]
                    if not is_faulty(one["verdict"], one["reasons"])
                }
            }
    shares: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item in sound.keys() & about.keys():
        for stage in STAGE_NAMES:
            shares[f"{stage}.{READERS}"][about[item][0]] += [stage in own for own in sound[item].values()]
    rankings = Ranking.objects.filter(batch__dataset=dataset, question__in=items.values("question"))
    for ranks in rankings.values_list("ranks", flat=True) if about else ():
        for item in about.keys() & set(map(int, ranks)):
            shares["output.first"][about[item][0]].append(ranks[str(item)] == min(ranks.values()))
    questions = {question: own for question, *own in about.values()}
    records = sorted(questions)
    counts = {
        key: np.array(
            [[np.mean(own[one]) if one in own else 0 for one in records], [one in own for one in records]]
        )
        for key, own in shares.items()
    }
    patients = np.unique([questions[one][0] for one in records], return_inverse=True)[1]
    return Tally(
        np.array(records, int), patients, np.array([questions[one][1] for one in records], str), counts
    )
