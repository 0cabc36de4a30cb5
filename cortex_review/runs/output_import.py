"""Imports a model's outputs on a CORTEX dataset as a stream. The run is seen only once all are stored."""

import json
import secrets
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction

from cortex_review.batches.models import REFERENCE, Batch
from cortex_review.common.bulk import count_rows_again, insert_rows
from cortex_review.common.decoding import open_file
from cortex_review.common.errors import Conflict, MalformedRecord, UserError
from cortex_review.common.jsonstream import read_entries
from cortex_review.formats import cortex, set_aside_row
from cortex_review.formats.outputs import (
    Given,
    as_trace,
    key_of,
    outputs_in,
    scan_path,
    scan_stem,
    stages_in,
    task_type_of,
)
from cortex_review.jobs.models import UNFINISHED
from cortex_review.jobs.tasks import Attempt
from cortex_review.runs.models import Output, Run
from cortex_review.runs.questions import Questions
from cortex_review.runs.scores import forget_scores
from cortex_review.scans.models import Scan
from cortex_review.traces.importer import load_files
from cortex_review.traces.models import Dataset

SetAside = list[dict[str, str]]
_CHUNK = 1000


def nothing_imported(file: str, set_aside: SetAside) -> UserError:
    cause = "{place}: {cause}".format(**set_aside[0]) if set_aside else f"{file} holds no result"
    return UserError(f"Nothing was imported. {cause}.")


def rows_of(path: Path, file: str, set_aside: SetAside) -> Iterator[tuple[str, Given, dict[str, Any]]]:
    """Each output with its place in the file, and the entry that it is from."""
    paths: dict[str, str] = {}
    with open_file(path, file) as opened:
        for entry in read_entries(opened, file):
            place = f"{file}, line {entry.line}"
            try:
                rows = [(place, given, entry.value) for given in outputs_in(entry.value)]
                own = scan_path(entry.value)
                if (other := paths.setdefault(scan_stem(own), own)) != own:
                    raise UserError(
                        f"{place}: {own} and {other} have one name, and a scan is known by its name. "
                        "Name each row's scan in 'case_id'."
                    )
                yield from rows
            except MalformedRecord as fault:
                set_aside.append(set_aside_row(entry.value, place, fault))


def make_dataset(attempt: Attempt, path: Path, file: str, name: str) -> None:
    """From the questions and reference answers of a file of plain predictions."""
    scans = {
        scan_stem(one): one
        for one in Scan.objects.filter(pictures__isnull=True).values_list("name", flat=True)
    }
    asked: Counter[str] = Counter()
    set_aside = SetAside()
    with tempfile.TemporaryDirectory() as folder:
        with (made := Path(folder, "questions.jsonl")).open("w", encoding="utf-8") as lines:
            for _, given, _ in rows_of(path, file, set_aside):
                if given.reference is not None and given.scan and given.question.strip():
                    asked[given.scan] += 1
                    source_id, scan = (
                        f"{given.scan}-{asked[given.scan]}",
                        scans.get(given.scan, f"{given.scan}.nii.gz"),
                    )
                    stages = stages_in(given.reference)[0]
                    record = as_trace(source_id, task_type_of(given.question), scan, given.question, stages)
                    print(json.dumps(record), file=lines)
        if not asked:
            raise UserError(
                f"There is no dataset {name}, and {file} cannot make one: that needs a scan, a 'question' "
                "and a reference 'answer' beside each 'prediction'. Import the dataset's traces first."
            )
        load_files(attempt, [made], name, plain_names=True)


def import_outputs(attempt: Attempt, path: Path, file: str, dataset: Dataset, name: str) -> dict[str, Any]:
    if name.lower() == REFERENCE:
        raise UserError(f"“{REFERENCE}” stands for the dataset's own traces. Give the run another name.")
    _require_unread(dataset, name)
    questions, set_aside = Questions(dataset), SetAside()
    abandoned = Run.objects.filter(importing__isnull=False).exclude(importing__status__in=UNFINISHED)
    for left in abandoned | Run.objects.filter(importing=attempt.job):
        _delete(left)
    run = Run.objects.create(
        dataset=dataset, name=secrets.token_hex(16), format=cortex.NAME, importing=attempt.job
    )

    def joined() -> Iterator[tuple[int, int, str, str]]:
        for place, given, _ in rows_of(path, file, set_aside):
            try:
                record = questions.take(given)
            except MalformedRecord as fault:
                set_aside.append({"id": given.id or given.scan, "place": place, "cause": str(fault)})
                continue
            yield run.pk, record, given.text, key_of(given.question, given.reference or "", given.text)

    try:
        rows = joined()
        while chunk := list(islice(rows, _CHUNK)):
            with transaction.atomic():
                insert_rows(Output, ("run_id", "record_id", "text", "key"), chunk)
            attempt.report(len(questions.taken) / len(questions.about))
        if not questions.taken:
            raise nothing_imported(file, set_aside)
        with transaction.atomic():
            Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)
            _require_unread(dataset, name)
            replaced = list(dataset.runs.filter(name=name))
            dataset.runs.filter(name=name).update(name=secrets.token_hex(16), importing=attempt.job)
            Run.objects.filter(pk=run.pk).update(name=name, importing=None)
    except BaseException:
        for left in Run.objects.filter(pk=run.pk, importing__isnull=False):
            _delete(left)
        raise
    for left in replaced:
        _delete(left)
    count_rows_again(Output)
    missing = len(questions.about) - len(questions.taken)
    return {"added": len(questions.taken), "missing": missing, "set_aside": set_aside}


def _require_unread(dataset: Dataset, name: str) -> None:
    for batch in Batch.objects.filter(dataset=dataset, runs__isnull=False):
        if name in (batch.runs or ()):
            raise Conflict(f"The run {name} is compared in {batch.name}, and cannot be replaced.")


def _delete(run: Run) -> None:
    """A few rows at a time, so that no reader's submit waits behind it."""
    while chunk := list(run.outputs.values_list("pk", flat=True)[:_CHUNK]):
        Output.objects.filter(pk__in=chunk).only("pk").delete()
    forget_scores(run)
    run.delete()
