"""The `bundle` format: a ZIP laid out like CORTEX's own release, ready to publish."""

import hashlib
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
from django.utils.text import slugify

from cortex_review.exports import bundle_metadata
from cortex_review.exports.formats import report as study_report
from cortex_review.exports.formats import source
from cortex_review.exports.models import Export
from cortex_review.exports.streams import Report, in_chunks
from cortex_review.reviews.models import Resolution, Review, StageVerdict
from cortex_review.traces.companions import companions_of, stated_licence
from cortex_review.traces.models import Dataset


def facts_of(dataset: Dataset, licence: str) -> dict[str, Any]:
    companions = companions_of(dataset)
    return {"companions": companions, "licence": " ".join(licence.split()) or stated_licence(companions)}


class _Archive:
    """Written without seeking, so that a file and a pipe get the same bytes."""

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


def write(export: Export, report: Report) -> Iterator[bytes]:
    archive, ids, done = _Archive(export), export.resolution_ids, 0
    parts = _by_file(ids)
    for name, part in parts.items():
        yield from archive.add(f"data/{name}.json", source.records_of(part, lambda share: None))
        report((done := done + len(part)) / len(ids) / 2)
    yield from archive.add(
        bundle_metadata.PROVENANCE,
        _provenance(ids, export.names["batches"], lambda share: report((1 + share) / 2)),
    )
    if export.edition > 2:
        yield from archive.add(bundle_metadata.CONVERSATIONS, _conversations(ids))
    yield from archive.add("review/report.html", study_report.write(export, report))
    for path, text in sorted(export.facts["companions"].items()):
        yield from archive.add(path if path.lower().startswith("prompts/") else f"source/{path}", text)
    if any((credits := export.facts.get("credits", {})).values()):
        yield from archive.add(
            "ATTRIBUTION.txt", "".join(f"{credits[name]}\n" for name in sorted(credits) if credits[name])
        )
    sizes = {name: len(part) for name, part in parts.items()}
    yield from archive.add("LICENSE", bundle_metadata.licence_text(export))
    yield from archive.add("README.md", bundle_metadata.card(export, sizes))
    yield from archive.add("croissant.json", bundle_metadata.croissant(export, sizes, archive.digests))
    yield from archive.add(
        "SHA256SUMS", "".join(f"{digest}  {path}\n" for path, digest in archive.digests.items())
    )
    archive.zip.close()
    yield from archive.drain()


def _by_file(resolution_ids: Sequence[int]) -> dict[str, list[int]]:
    """A task type is the user's text, so its file gets a plain name."""
    found = defaultdict(list)
    for ids in in_chunks(resolution_ids, lambda share: None):
        rows = Resolution.objects.filter(pk__in=ids).order_by("item__record")
        for pk, task_type in rows.values_list("pk", "item__record__task_type"):
            found[slugify(task_type)[:60] or "other"].append(pk)
    return dict(sorted(found.items()))


def _conversations(resolution_ids: Sequence[int]) -> Iterator[bytes]:
    """A line for each message. Records write them in several ways, and Croissant can describe only one."""
    for ids in in_chunks(resolution_ids, lambda share: None):
        rows = Resolution.objects.filter(pk__in=ids).order_by("item__record")
        for resolution in rows.select_related("item__record"):
            record = resolution.item.record
            for position, message in enumerate(record.messages(resolution.changes), 1):
                about = {"id": record.source_id, "type": record.task_type, "position": position}
                yield orjson.dumps(about | message) + b"\n"


def _provenance(resolution_ids: Sequence[int], batches: dict[str, str], report: Report) -> Iterator[bytes]:
    """Who stands behind each record. It holds nothing that anyone typed, so it is safe to publish."""
    about = {
        "id": "item__record__source_id",
        "type": "item__record__task_type",
        "batch": "item__batch",
        "inclusion_probability": "item__probability",
    }
    for ids in in_chunks(resolution_ids, report):
        resolutions = Resolution.objects.filter(pk__in=ids).order_by("item__record")
        rows = list(
            resolutions.values(
                *about.values(), "item", "changes", "review_ids", "adjudication", "decided_by__pseudonym"
            )
        )
        of_items = {"assignment__item__in": [row["item"] for row in rows]}
        reviews = Review.objects.filter(**of_items)
        readers = dict(reviews.values_list("pk", "reader__pseudonym"))
        text_only = set(reviews.filter(without_scan=True).values_list("pk", flat=True))
        given = defaultdict(list)
        for verdict in (
            StageVerdict.objects.filter(review__in=reviews)
            .exclude(verdict="accept")
            .values("review", "reasons", "significant")
        ):
            given[verdict["review"]].append(verdict)
        for row in rows:
            ruling, behind = row["adjudication"], row["review_ids"]
            verdicts = ruling["verdicts"] if ruling else [one for pk in behind for one in given[pk]]
            # Lists are joined, since a loader that infers types cannot tell those of an empty one.
            yield (
                orjson.dumps(
                    {
                        **{name: row[column] for name, column in about.items()},
                        "batch": batches[str(row["item__batch"])],
                        "readers": " ".join(sorted(readers[pk] for pk in behind)),
                        "adjudicator": row["decided_by__pseudonym"] if ruling else "",
                        "edited_stages": " ".join(sorted(row["changes"])),
                        "reasons": " ".join(
                            sorted({reason for one in verdicts for reason in one["reasons"]})
                        ),
                        "significant": any(one["significant"] for one in verdicts),
                        "without_scan": ruling["without_scan"]
                        if ruling
                        else not text_only.isdisjoint(behind),
                    }
                )
                + b"\n"
            )
