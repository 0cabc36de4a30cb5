"""Finding a dataset's runs, and their outputs."""

from collections.abc import Sequence

from django.db.models import QuerySet

from cortex_review.common.errors import UserError
from cortex_review.common.text import listed
from cortex_review.formats import cortex
from cortex_review.runs.models import Run
from cortex_review.runs.questions import identities
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import find_dataset


def runs_of(dataset: Dataset) -> QuerySet[Run]:
    return Run.objects.complete().filter(dataset=dataset).select_related("dataset").order_by("pk")


def find_run(dataset: str, name: str) -> Run:
    """One on CORTEX traces, since only those have outputs to judge or to compare."""
    runs = runs_of(find_dataset(dataset)).filter(format=cortex.NAME)
    if found := runs.filter(name=name).first():
        return found
    known = listed(list(runs.values_list("name", flat=True)))
    raise UserError(
        f"{dataset} has no run {name} on CORTEX traces." + (f" It has: {known}." if known else "")
    )


def output_texts(run: Run, questions: Sequence[Record]) -> dict[int, str]:
    """By question. An output may still be tied to an earlier version of its record."""
    versions = Record.objects.filter(
        dataset=run.dataset_id, format=cortex.NAME, source_id__in=[one.source_id for one in questions]
    )
    asks = identities(versions)
    outputs = run.outputs.filter(record__in=versions).values_list("record", "text")
    texts = {asks.get(record): text for record, text in outputs}
    return {one.pk: texts.get(asks.get(one.pk, ()), "") for one in questions}
