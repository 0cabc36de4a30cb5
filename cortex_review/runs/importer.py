"""Importing a named run: outputs on CORTEX, MedRCube's results.json or DDx-TRACE's benchmark_full.json."""

import io
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from cortex_review.accounts.audit import log_event
from cortex_review.common.decoding import open_file, text_of
from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.common.filetypes import EMPTY
from cortex_review.common.jsonstream import DEPTH_LIMIT, deeper_than, read_entries
from cortex_review.common.text import NAME_LIMIT, name_fault, storable
from cortex_review.common.uploads import discard_upload, fetch_upload
from cortex_review.formats import ddx, ddx_case, ddx_run, medrcube, set_aside_row
from cortex_review.formats.fields import as_text, label_of, nested, number, objects, texts
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.runs.models import Run, turns_name
from cortex_review.runs.output_import import SetAside, import_outputs, make_dataset, nothing_imported
from cortex_review.traces.companions import companions_of
from cortex_review.traces.importer import load_files
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import cortex_records, datasets, find_dataset

FILE_LIMIT, REPLY_LIMIT = 200 << 20, 10_000
# A case's result repeats its metrics and prompts many times over, and only these are read.
_KEPT = ("case_id", "turns", "requests", "judge", "metrics_raw", "debug")


@task(BULK, clean_up=discard_upload)
def import_run(attempt: Attempt, *, path: str, dataset: str, name: str, upload: str = "") -> dict[str, Any]:
    """A run of the same name is replaced."""
    if cause := name_fault(name := name.strip()):
        raise UserError(f"The run's name {cause}.")
    source, file = Path(fetch_upload(upload, path)), storable(Path(path).name if upload else path)
    if not datasets().filter(name=(dataset := dataset.strip())).exists():
        make_dataset(attempt, source, file, dataset)
    found = find_dataset(dataset)
    if {ddx.NAME, medrcube.NAME}.isdisjoint(found.formats):
        if not cortex_records(found).exists():
            raise UserError(
                f"A run is of a CORTEX, MedRCube or DDx-TRACE dataset, and {dataset} is none of those."
            )
        result = import_outputs(attempt, source, file, found, name)
        log_event(attempt.job.created_by, "run_imported", name, dataset=found.name, results=result["added"])
        return result
    with open_file(source, file) as opened:
        text = text_of(opened, file, FILE_LIMIT, "Give the JSON file that the run wrote.")
    if not text:
        raise UserError(f"{file} {EMPTY}")
    set_aside = SetAside()
    held: dict[str, Any]
    if ddx.NAME in found.formats:
        turns, count = _turns(attempt, _document(text, file), file, found, name, set_aside)
        held = {"format": ddx.NAME, "turns": turns}
    else:
        replies = _replies(text, file, found, set_aside)
        held, count = {"format": medrcube.NAME, "replies": replies}, len(replies)
    Run.objects.update_or_create(dataset=found, name=name, defaults=held)
    log_event(attempt.job.created_by, "run_imported", name, dataset=found.name, results=count)
    return {"added": count, "set_aside": set_aside}


def _replies(text: str, file: str, dataset: Dataset, set_aside: SetAside) -> list[list[Any]]:
    """Results are joined to items by id, since the runner rewrites paths and skips some items."""
    known = defaultdict(list)
    records = Record.objects.current().filter(dataset=dataset, format=medrcube.NAME)
    for pk, source_id, task_type in records.values_list("pk", "source_id", "task_type"):
        known[source_id].append((pk, task_type))
    replies: dict[int, list[Any]] = {}
    for entry in read_entries(io.BufferedReader(io.BytesIO(text.encode())), file):
        result, source_id = nested(entry.value), label_of(entry.value) or ""
        same = known[source_id]
        found = [pk for pk, task in same if len(same) == 1 or task == result.get("task")]
        reply, correct = result.get("model_response"), str(result.get("correct")).lower()
        faults = {
            "it has no 'model_response'": "model_response" not in result,
            "'correct' is not true or false": correct not in ("true", "false", "1", "0"),
            "no item of the dataset has this id": not found,
            "an earlier result has the same id": found and found[0] in replies,
        }
        if cause := next((cause for cause, holds in faults.items() if holds), None):
            set_aside.append(set_aside_row(result, f"{file}, line {entry.line}", cause))
        else:
            said = storable("" if reply is None else str(reply))[-REPLY_LIMIT:]
            replies[found[0]] = [found[0], said, correct in ("true", "1")]
    if not replies:
        raise nothing_imported(file, set_aside)
    return list(replies.values())


def _document(text: str, file: str) -> dict[str, Any]:
    too_deep = UserError(f"{file} is nested more than {DEPTH_LIMIT} deep.")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as fault:
        cut = fault.msg.startswith("Unterminated") or fault.pos >= len(text.rstrip())
        cause = "the file is cut short" if cut else fault.msg.lower()
        raise UserError(f"{file}, line {fault.lineno}, column {fault.colno}: {cause}.") from None
    except ValueError:
        raise UserError(f"{file} holds a number with too many digits.") from None
    except RecursionError:
        raise too_deep from None
    if deeper_than(document, DEPTH_LIMIT):
        raise too_deep
    if "case_results" not in nested(document):
        raise UserError(f"{file} has no 'case_results'. Give the run's benchmark_full.json.")
    return dict(document)


def _unavailable(result: dict[str, Any], case: Record) -> list[str]:
    """The examinations that the runner could not show or, if it does not say, those with no picture."""
    if "excluded_exam_pool" in (debug := nested(result, "debug")):
        return texts([one.get("figure") for one in objects(debug["excluded_exam_pool"])])
    held = {one["path"] for one in case.scan.pictures or [] if "file" in one}
    every = ddx_case.examinations(json.loads(case.text))
    return [one.figure for one in every if held.isdisjoint(picture.path for picture in one.pictures)]


def _turns(
    attempt: Attempt, document: dict[str, Any], file: str, dataset: Dataset, name: str, set_aside: SetAside
) -> tuple[Dataset, int]:
    earlier = dataset.runs.filter(name=name).values_list("turns__name", flat=True).first()
    own = earlier or turns_name(dataset.name, name)
    if len(own) > NAME_LIMIT:
        raise UserError(f"The dataset's and run's names may have {NAME_LIMIT - 3} characters together.")
    cases = Record.objects.current().filter(dataset=dataset, format=ddx.NAME).select_related("scan")
    by_id, config, made = {case.source_id: case for case in cases}, nested(document, "run_config"), {}
    budget = number(config.get("budget"))
    horizon = number(config.get("trajectory_horizon")) or (None if budget is None else budget + 2)
    for at, result in enumerate(objects(document["case_results"]), 1):
        source_id = label_of(result) or ""
        try:
            if source_id in made:
                raise MalformedRecord("an earlier result has the same id")
            if source_id not in by_id:
                raise MalformedRecord("no case has this id")
            record = {
                "case_id": source_id,
                "run": name,
                "model": as_text(config.get("target_model")),
                "horizon": horizon,
                "unavailable": _unavailable(result, by_id[source_id]),
                "case": json.loads(by_id[source_id].text),
                "result": {key: result[key] for key in _KEPT if key in result},
            }
            ddx_run.outline(record, "")
            made[source_id] = record
        except MalformedRecord as fault:
            set_aside.append({"id": source_id, "place": f"{file}, result {at}", "cause": str(fault)})
    if not made:
        raise nothing_imported(file, set_aside)
    with tempfile.TemporaryDirectory() as folder:
        (lines := Path(folder) / "turns.jsonl").write_text("\n".join(map(json.dumps, made.values())))
        companions, pictures = companions_of(dataset), dataset.picture_folder
        load_files(attempt, [lines], own, companions, plain_names=True, pictures_of=pictures)
    turns = find_dataset(own)
    turns.records.exclude(source_id__in=made).update(superseded=True)
    return turns, len(made)
