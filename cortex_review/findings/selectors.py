"""Finding the current traces of an examination, to list their findings."""

from collections.abc import Callable, Iterator
from typing import Any

from cortex_review.common.errors import UserError
from cortex_review.findings.listing import Examination, StoredTrace, finding_list
from cortex_review.formats import FORMATS, cortex
from cortex_review.language.checks.parallel import Made, in_processes
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset, Record, RecordQuerySet
from cortex_review.traces.selectors import cortex_records, find_dataset, ids_by_examination


def examination_of(name: str, records: RecordQuerySet, scan: str | None = None) -> Examination:
    scans = sorted(Scan.objects.filter(examination=name).values_list("name", flat=True))
    traces = [StoredTrace(*row) for row in records.order_by("pk").values_list(*StoredTrace._fields)]
    return Examination(name, scans, scan or scans[0], traces)


def traces_of(examination: str) -> RecordQuerySet:
    scans = Scan.objects.filter(examination=examination)
    return Record.objects.current().filter(scan__in=scans, format=cortex.NAME)


def scan_findings(scan: Scan, dataset: str | None = None) -> dict[str, Any]:
    """The list of its examination. By default it is that of the latest dataset with traces of it."""
    records = traces_of(scan.examination)
    having = Dataset.objects.filter(pk__in=records.values("dataset")).order_by("-pk")
    chosen = find_dataset(dataset) if dataset else next(iter(having), None)
    own = records.filter(dataset=chosen) if chosen else records.none()
    about = {"dataset": chosen and chosen.name, "datasets": [one.name for one in having]}
    return about | finding_list(examination_of(scan.examination, own, scan.name))


def dataset_lists(make: Callable[[Examination], Made], dataset: Dataset, scan: str | None) -> Iterator[Made]:
    """A list for each examination, or for the scan's. They are made as they are asked for."""
    records = cortex_records(dataset)
    if not records.exists():
        titles = " and ".join(FORMATS[name].TITLE for name in dataset.formats if name != cortex.NAME)
        raise UserError(
            f"{dataset.name} has no CORTEX traces, and findings are read only from those."
            + (f" Its records are in the format of {titles}." if titles else "")
        )
    if scan is not None:
        if not (found := Scan.objects.filter(name=scan).first()):
            example = records.values_list("scan__name", flat=True)[0]
            raise UserError(f"There is no scan {scan}. Give its whole name, such as {example}.")
        records = traces_of(found.examination).filter(dataset=dataset)
        if not records.exists():
            raise UserError(f"{dataset.name} has no traces of {scan}, or of another scan of its examination.")
    ids = {
        name: [pk for own in scans.values() for pk in own]
        for name, scans in ids_by_examination(records).items()
    }
    examinations = (
        examination_of(name, Record.objects.filter(pk__in=own), scan) for name, own in ids.items()
    )
    return in_processes(make, examinations, sum(map(len, ids.values())))
