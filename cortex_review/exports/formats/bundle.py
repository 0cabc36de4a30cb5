"""The `bundle` format: a ZIP laid out like CORTEX's own release, ready to publish."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson
from django.template.loader import render_to_string
from django.utils.text import slugify

from cortex_review.batches.models import Batch, Item
from cortex_review.common.bulk import rows_of
from cortex_review.common.errors import UserError
from cortex_review.exports import bundle_metadata
from cortex_review.exports.archive import Archive
from cortex_review.exports.attribution import licence_of
from cortex_review.exports.formats import Format, Progress, report, source
from cortex_review.exports.models import Export
from cortex_review.exports.streams import resolution_groups
from cortex_review.reports.final_outcomes import Grounds
from cortex_review.traces.companions import companions_of

_NO_LICENCE = "The dataset names no licence, so its card says unknown. Give one with --licence."


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    if not export.resolution_ids and export.on_excluded_scans:
        raise UserError("Every verified trace is on an excluded scan, so a bundle would be empty.")
    if not export.resolution_ids:
        raise UserError("No trace is verified yet, so a bundle would be empty.")
    note_publication(export, options)
    report.prepare(export, batches, options)


def note_publication(export: Export, options: Mapping[str, Any]) -> None:
    export.facts |= {
        "companions": companions_of(export.batch.dataset),
        "licence": licence_of(export.batch.dataset, options["licence"]),
        **{name: options[name] for name in ("prefer", "url", "creator")},
    }


def warning(export: Export) -> str:
    return "" if export.facts["licence"] else _NO_LICENCE


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    archive, ids, done = Archive(export.created_at), export.resolution_ids, 0
    parts = _by_file(ids)
    paths = {name: f"data/{name}.json" for name in parts}
    for name, part in parts.items():
        yield from archive.add(paths[name], source.records_of(part))
        progress((done := done + len(part)) / len(ids) / 2)
    yield from archive.add(
        bundle_metadata.PROVENANCE, provenance(export, lambda share: progress((1 + share) / 2))
    )
    if export.edition > 2:
        yield from archive.add(bundle_metadata.CONVERSATIONS, _conversations(ids))
    yield from archive.add("review/report.html", report.write(export, progress))
    yield from add_source_files(archive, export)
    sizes = [(name, len(part)) for name, part in parts.items()]
    card = render_to_string("exports/card.md", bundle_metadata.card_context(export, paths) | {"sizes": sizes})
    yield from archive.add("README.md", card)
    yield from archive.add("croissant.json", bundle_metadata.croissant(export, paths, archive.digests, {}))
    yield from archive.finish()


def add_source_files(archive: Archive, export: Export) -> Iterator[bytes]:
    """The source's prompts, card, credits and licence."""
    for path, text in sorted(export.facts["companions"].items()):
        yield from archive.add(path if path.lower().startswith("prompts/") else f"source/{path}", text)
    if credits := [text for _, text in sorted(export.facts.get("credits", {}).items()) if text]:
        yield from archive.add("ATTRIBUTION.txt", "\n".join(credits) + "\n")
    yield from archive.add("LICENSE", bundle_metadata.licence_text(export))


def _by_file(resolution_ids: Sequence[int]) -> dict[str, list[int]]:
    """Each task type has a file. A task type can be any text, so the file's name is a slug of it."""
    found = defaultdict(list)
    for rows in resolution_groups(resolution_ids):
        for pk, task_type in rows.values_list("pk", "item__record__task_type"):
            found[slugify(task_type)[:60] or "other"].append(pk)
    return dict(sorted(found.items()))


def _conversations(resolution_ids: Sequence[int]) -> Iterator[bytes]:
    """A line for each message. Records write them in several ways, and Croissant can describe only one."""
    for rows in resolution_groups(resolution_ids):
        for resolution in rows.select_related("item__record"):
            record = resolution.item.record
            for position, message in enumerate(record.messages(resolution.changes), 1):
                about = {"id": record.source_id, "type": record.task_type, "position": position}
                yield orjson.dumps(about | message) + b"\n"


def provenance(export: Export, progress: Progress) -> Iterator[bytes]:
    """Who verified each record. It holds nothing that anyone typed, so it is safe to publish."""
    about = ("item__record__source_id", "item__record__task_type", "item__batch", "item__probability")
    batches = export.names["batches"]
    for group in resolution_groups(export.resolution_ids, progress):
        rows = rows_of(
            group, "item", *about, "changes", "review_ids", "adjudication", "decided_by__pseudonym"
        )
        grounds = Grounds(row[0] for row in rows)
        for _, source_id, task_type, batch, probability, changes, review_ids, ruling, adjudicator in rows:
            verdicts = grounds.verdicts(review_ids, ruling)
            # Lists are joined into text, because a loader cannot infer the type of an empty list.
            line = {
                "id": source_id,
                "type": task_type,
                "batch": batches[str(batch)],
                "inclusion_probability": probability,
                "readers": " ".join(sorted([grounds.readers[pk] for pk in review_ids])),
                "adjudicator": adjudicator if ruling else "",
                "edited_stages": " ".join(sorted(changes)),
                "reasons": " ".join(sorted({reason for one in verdicts for reason in one["reasons"]})),
                "significant": any(one["significant"] for one in verdicts),
                "without_scan": grounds.without_scan(review_ids, ruling),
            }
            yield orjson.dumps(line) + b"\n"


FORMAT = Format(
    write, "zip", states=(Item.State.VERIFIED,), unit="verified trace", prepare=prepare, warning=warning
)
