"""The `bundle` format: a ZIP laid out like CORTEX's own release, ready to publish."""

import hashlib
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson
from django.utils.text import slugify

from cortex_review.batches.models import Batch, Item
from cortex_review.common.errors import UserError
from cortex_review.exports import bundle_metadata
from cortex_review.exports.attribution import licence_of
from cortex_review.exports.formats import Format, Progress, report, source
from cortex_review.exports.models import Export
from cortex_review.exports.streams import resolution_groups
from cortex_review.reviews.models import Review, StageVerdict
from cortex_review.traces.companions import companions_of

_NO_LICENCE = "The dataset names no licence, so its card says unknown. Give one with --licence."


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    if not export.resolution_ids and export.on_excluded_scans:
        raise UserError("Every verified trace is on an excluded scan, so a bundle would be empty.")
    if not export.resolution_ids:
        raise UserError("No trace is verified yet, so a bundle would be empty.")
    export.facts |= {
        "companions": companions_of(export.batch.dataset),
        "licence": licence_of(export.batch.dataset, options["licence"]),
        **{name: options[name] for name in ("prefer", "url", "creator")},
    }
    report.prepare(export, batches, options)


def warning(export: Export) -> str:
    return "" if export.facts["licence"] else _NO_LICENCE


class _Archive:
    """A ZIP that is written without seeking, so that a file and a pipe get the same bytes."""

    def __init__(self, export: Export) -> None:
        self.pending: list[bytes] = []
        self.digests: dict[str, str] = {}
        self.time = export.created_at.timetuple()[:6]
        self.zip = zipfile.ZipFile(self, "w")  # type: ignore[call-overload]

    def write(self, data: bytes) -> int:
        self.pending.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """ZipFile needs it, and there is nothing to do."""

    def add(self, path: str, content: Iterable[bytes] | str) -> Iterator[bytes]:
        entry, digest = zipfile.ZipInfo(path, self.time), hashlib.sha256()
        entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
        with self.zip.open(entry, "w", force_zip64=not isinstance(content, str)) as file:
            for part in [content.encode()] if isinstance(content, str) else content:
                digest.update(part)
                file.write(part)
                yield from self.drain()
        self.digests[path] = digest.hexdigest()

    def drain(self) -> list[bytes]:
        written, self.pending = self.pending, []
        return written


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    archive, ids, done = _Archive(export), export.resolution_ids, 0
    parts = _by_file(ids)
    for name, part in parts.items():
        yield from archive.add(f"data/{name}.json", source.records_of(part))
        progress((done := done + len(part)) / len(ids) / 2)
    provenance = _provenance(ids, export.names["batches"], lambda share: progress((1 + share) / 2))
    yield from archive.add(bundle_metadata.PROVENANCE, provenance)
    if export.edition > 2:
        yield from archive.add(bundle_metadata.CONVERSATIONS, _conversations(ids))
    yield from archive.add("review/report.html", report.write(export, progress))
    for path, text in sorted(export.facts["companions"].items()):
        yield from archive.add(path if path.lower().startswith("prompts/") else f"source/{path}", text)
    if credits := [text for _, text in sorted(export.facts.get("credits", {}).items()) if text]:
        yield from archive.add("ATTRIBUTION.txt", "\n".join(credits) + "\n")
    sizes = {name: len(part) for name, part in parts.items()}
    yield from archive.add("LICENSE", bundle_metadata.licence_text(export))
    yield from archive.add("README.md", bundle_metadata.card(export, sizes))
    yield from archive.add("croissant.json", bundle_metadata.croissant(export, sizes, archive.digests))
    checksums = "".join(f"{digest}  {path}\n" for path, digest in archive.digests.items())
    yield from archive.add("SHA256SUMS", checksums)
    archive.zip.close()
    yield from archive.drain()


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


def _provenance(
    resolution_ids: Sequence[int], batches: dict[str, str], progress: Progress
) -> Iterator[bytes]:
    """Who verified each record. It holds nothing that anyone typed, so it is safe to publish."""
    about = ("item__record__source_id", "item__record__task_type", "item__batch", "item__probability")
    for group in resolution_groups(resolution_ids, progress):
        rows = group.values(*about, "item", "changes", "review_ids", "adjudication", "decided_by__pseudonym")
        reviews = Review.objects.filter(assignment__item__in=[row["item"] for row in rows])
        readers = dict(reviews.values_list("pk", "reader__pseudonym"))
        text_only = set(reviews.filter(without_scan=True).values_list("pk", flat=True))
        corrections = StageVerdict.objects.filter(review__in=reviews).exclude(verdict="accept")
        given = defaultdict(list)
        for verdict in corrections.values("review", "reasons", "significant"):
            given[verdict["review"]].append(verdict)
        for row in rows:
            ruling, review_ids = row["adjudication"], row["review_ids"]
            verdicts = ruling["verdicts"] if ruling else [one for pk in review_ids for one in given[pk]]
            # Lists are joined into text, because a loader cannot infer the type of an empty list.
            line = {
                "id": row["item__record__source_id"],
                "type": row["item__record__task_type"],
                "batch": batches[str(row["item__batch"])],
                "inclusion_probability": row["item__probability"],
                "readers": " ".join(sorted(readers[pk] for pk in review_ids)),
                "adjudicator": row["decided_by__pseudonym"] if ruling else "",
                "edited_stages": " ".join(sorted(row["changes"])),
                "reasons": " ".join(sorted({reason for one in verdicts for reason in one["reasons"]})),
                "significant": any(one["significant"] for one in verdicts),
                "without_scan": ruling["without_scan"] if ruling else not text_only.isdisjoint(review_ids),
            }
            yield orjson.dumps(line) + b"\n"


FORMAT = Format(
    write, "zip", states=(Item.State.VERIFIED,), unit="verified trace", prepare=prepare, warning=warning
)
