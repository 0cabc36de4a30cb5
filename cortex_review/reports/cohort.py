"""The patients of a batch beside those of its whole dataset, as a paper's first table has them."""

from collections import Counter
from typing import Any

import numpy as np
from django.db.models import QuerySet

from cortex_review.batches.models import Batch
from cortex_review.formats import cortex
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record

_SEXES = {"F": "Female", "M": "Male", "": "Sex not known"}
_NO_SCANNER = "Scanner not known"


def has_pictures(batch: Batch) -> bool:
    return bool(set(batch.dataset.formats) - {cortex.NAME})


def cohort_rows(batch: Batch) -> list[list[str]]:
    """Each row has a label, the batch's figure and the dataset's."""
    own = _described(batch.items.filter(known__isnull=True))
    whole = _described(Record.objects.current().filter(dataset=batch.dataset_id))
    if has_pictures(batch):
        # These benchmarks say nothing of their patients that can be counted.
        return [
            [label, own[key], whole[key]]
            for key, label in (("Traces", "Records"), ("Scans", "Pictures or cases"))
        ]
    return [[label, own.get(label, "0"), whole.get(label, "0")] for label in whole | own]


def _described(traces: QuerySet[Any]) -> dict[str, str]:
    """A patient counts once, with the first age and sex that a scan of theirs gives, in order of name."""
    rows = Scan.objects.filter(pk__in=traces.values("scan")).values_list(
        "name", "patient", "examination", "metadata", "facts"
    )
    patients: dict[str, dict[str, str]] = {}
    scanners: Counter[str] = Counter()
    examinations = set()
    for _, patient, examination, metadata, facts in sorted(rows, key=lambda row: row[0]):
        known = {
            key: value for own in (metadata.get("facts", {}), facts) for key, value in own.items() if value
        }
        patients[patient] = known | patients.get(patient, {})
        scanners[f"Scans made on {known['scanner']}" if "scanner" in known else _NO_SCANNER] += 1
        examinations.add(examination)
    # Ages from 90 up are stored as "90+".
    ages = [int(one["age"].rstrip("+")) for one in patients.values() if "age" in one]
    sexes = Counter(one.get("sex", "") for one in patients.values())
    age = "{:g} ({:g} to {:g})".format(*np.percentile(ages, [50, 25, 75])) if ages else "Not known"
    return {
        "Traces": f"{traces.count():,}",
        "Scans": f"{scanners.total():,}",
        "Examinations": f"{len(examinations):,}",
        "Patients": f"{len(patients):,}",
        "Age in years, median (interquartile range)": age,
        "Age not known": _share(len(patients) - len(ages), len(patients)),
        **{label: _share(sexes[code], len(patients)) for code, label in _SEXES.items()},
        **{
            label: _share(scanners[label], scanners.total())
            for label in sorted(scanners, key=lambda label: (label == _NO_SCANNER, label))
        },
    }


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.1%})" if part else "0"
