"""The `release` format: the whole dataset in its source layout, with the review applied."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import orjson
from django.template.loader import render_to_string
from django.utils.text import slugify

from cortex_review.batches.models import Batch
from cortex_review.batches.summary import describe_design
from cortex_review.common.bulk import id_list, rows_of
from cortex_review.common.errors import UserError
from cortex_review.exports import bundle_metadata
from cortex_review.exports import release_contents as contents
from cortex_review.exports.archive import Archive
from cortex_review.exports.formats import Format, Progress, bundle, findings
from cortex_review.exports.models import Export
from cortex_review.exports.streams import in_groups, json_array
from cortex_review.formats import ddx, medrcube
from cortex_review.formats.fields import as_text, strict_json
from cortex_review.reviews.models import Resolution
from cortex_review.runs.metrics.choices import chosen_option
from cortex_review.traces.models import Record

DEFAULT_VERSION = "2.0.0"
_KEPT = (contents.VERIFIED, contents.CORRECTED, contents.UNREAD)
# Each corrected record's resolution.
Corrections = Mapping[int, int]


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    prefer = [batch for name in options["prefer"] for batch in batches if batch.name == name]
    contents.note_contents(export, batches, prefer, options["without_conflicts"])
    if not count(export):
        raise UserError("Every record is rejected or excluded, so a release would be empty.")
    findings.note_findings(export, batches)
    bundle.note_publication(export, options)
    export.facts |= {
        "version": options["version"] or DEFAULT_VERSION,
        "as_of": contents.last_changed(batches).isoformat(),
        "dataset": export.batch.dataset.name,
        "studies": [
            {"name": one.name, "design": describe_design(one)}
            for one in sorted(batches, key=lambda one: one.pk)
            if contents.has_been_read(one)
        ],
    }


def count(export: Export) -> int:
    return sum(export.facts["totals"][name] for name in _KEPT)


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    as_of = datetime.fromisoformat(export.facts["as_of"])
    archive, corrections, files, done = Archive(None), contents.corrections(export), _files(export), 0
    for path, ids in files.items():
        yield from archive.add(path, _records(ids, corrections))
        progress(0.7 * (done := done + len(ids)) / export.records)
    changes = _Changes(corrections)
    yield from archive.add(
        "review/changes.jsonl", changes.lines(export, lambda part: progress(0.7 + part / 5))
    )
    yield from archive.add(
        "review/changed_answers.jsonl", (orjson.dumps(one) + b"\n" for one in changes.answers)
    )
    if export.resolution_ids:
        provenance = bundle.provenance(export, lambda part: progress(0.9 + part / 10))
        yield from archive.add(bundle_metadata.PROVENANCE, provenance)
    yield from archive.add(
        "review/findings.json", findings.examinations(export, lambda part: progress(1), True)
    )
    yield from bundle.add_source_files(archive, export)
    paths = {_configuration(path): path for path in files}
    about = bundle_metadata.card_context(export, paths, bool(export.resolution_ids)) | {
        "as_of": as_of,
        "totals": export.facts["totals"],
        "files": [(path, len(ids)) for path, ids in files.items()],
        "first": next(iter(paths)),
        **changes.summary(),
    }
    yield from archive.add("CHANGES.md", render_to_string("exports/changes.md", about))
    yield from archive.add("README.md", render_to_string("exports/release_card.md", about))
    described = {
        "description": f"{export.records:,} records, {len(export.resolution_ids):,} of them verified.",
        "datePublished": as_of.date().isoformat(),
        "version": export.facts["version"],
    }
    yield from archive.add(
        "croissant.json", bundle_metadata.croissant(export, paths, archive.digests, described)
    )
    yield from archive.finish()


def _configuration(path: str) -> str:
    folder, _, name = path.partition("/")
    return folder if name == "test.json" and folder != "data" else name.removesuffix(".json")


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name, flags=re.ASCII).strip("_-")[:60] or "other"


def _files(export: Export) -> dict[str, list[int]]:
    """CORTEX has a file for each task type, MedRCube a folder for each source, and DDx-TRACE one file."""

    @cache
    def path_of(format: str, task_type: str) -> str:
        if format != ddx.NAME:
            return f"data/{slugify(task_type)[:60] or 'other'}.json"
        first = export.batch.dataset.imports.filter(complete=True).earliest("pk").files[0]
        return f"data/{_safe(first.partition('.')[0])}.json"

    found = defaultdict(list)
    for ids in in_groups(contents.in_source_order(export, _KEPT), None):
        rows = contents.in_order(ids, "format", "task_type")
        pictured = [pk for pk, format, _ in rows if format == medrcube.NAME]
        folders = {
            pk: _safe(as_text(json.loads(text).get("dataset")))
            for pk, text in contents.in_order(pictured, "text")
        }
        for pk, format, task_type in rows:
            found[f"{folders[pk]}/test.json" if pk in folders else path_of(format, task_type)].append(pk)
    return dict(sorted(found.items()))


def _corrected(ids: Sequence[int], corrections: Corrections) -> dict[int, tuple[Record, dict[str, str]]]:
    """Those of these records that are corrected, each with its changes."""
    wanted = Resolution.objects.filter(pk__in=id_list(corrections[pk] for pk in ids if pk in corrections))
    columns = ("item__record", "item__record__format", "item__record__text", "item__record__spans", "changes")
    return {
        pk: (Record(format=format, text=text, spans=spans), changes)
        for pk, format, text, spans, changes in rows_of(wanted, *columns)
    }


def _records(ids: Sequence[int], corrections: Corrections) -> Iterator[bytes]:
    def texts() -> Iterator[bytes]:
        for group in in_groups(ids, None):
            corrected = _corrected(group, corrections)
            for pk, text in contents.in_order(group, "text"):
                record, changes = corrected.get(pk, (None, {}))
                yield strict_json(record.rewritten(changes) if record else text)

    yield from json_array(texts())
    yield b"\n"


def _right_options(record: Record, changes: dict[str, str]) -> dict[str, list[str]]:
    """By stage, the letter that an edited answer to a multiple-choice question named, and names. Or none."""
    if record.format == medrcube.NAME:
        versions = (record.text, record.rewritten(changes))
        return {"reference": [medrcube.right_letter(json.loads(text)) or "" for text in versions]}
    trace = record.trace()
    return {
        one.key: [chosen_option(text, trace.questions[one.turn]) for text in (one.text, changes[one.key])]
        for one in trace.stages
        if one.key in changes
        and one.key.startswith(("answer", "reply"))
        and trace.questions[one.turn].options
    }


class _Changes:
    """Writes a line for each record, and counts what the summary says."""

    def __init__(self, corrections: Corrections) -> None:
        self.corrections = corrections
        self.answers: list[dict[str, str]] = []
        self.by_type: dict[str, Counter[str]] = defaultdict(Counter)
        self.by_stage: Counter[str] = Counter()

    def lines(self, export: Export, progress: Progress) -> Iterator[bytes]:
        for group in contents.entries(export, progress):
            corrected = _corrected([one.record for one in group], self.corrections)
            yield b"".join(self._line(one, corrected.get(one.record)) for one in group)

    def _line(self, entry: contents.Entry, corrected: tuple[Record, dict[str, str]] | None) -> bytes:
        about, edits = {"id": entry.id, "type": entry.type}, []
        if corrected:
            record, changes = corrected
            edits = [
                {"stage": stage, "before": text, "after": changes[stage]}
                for stage, text in record.originals().items()
                if stage in changes
            ]
            self.by_stage.update(one["stage"] for one in edits)
            self.answers += [
                about | {"stage": stage, "before": before, "after": after}
                for stage, (before, after) in _right_options(record, changes).items()
                if before != after
            ]
        self.by_type[entry.type][entry.status] += 1
        return (
            orjson.dumps(about | {"status": entry.status, "findings": entry.findings, "edits": edits}) + b"\n"
        )

    def summary(self) -> dict[str, Any]:
        statuses = (*_KEPT, contents.REMOVED)
        return {
            "by_type": [
                (bundle_metadata.as_text(name), [own[status] for status in statuses])
                for name, own in sorted(self.by_type.items())
            ],
            "by_stage": self.by_stage.most_common(),
            "answers": len(self.answers),
        }


FORMAT = Format(
    write, "zip", whole_dataset=True, unit="record", counter=count, prepare=prepare, warning=bundle.warning
)
