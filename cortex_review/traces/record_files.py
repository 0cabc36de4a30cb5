"""Reads a file of records into the values that an import stores, a few thousand records at a time."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from cortex_review.common.decoding import open_file
from cortex_review.common.errors import MalformedRecord
from cortex_review.common.jsonstream import read_entries
from cortex_review.formats import FORMATS, cortex, format_of, wrapper_cause
from cortex_review.formats.fields import as_record, label_of
from cortex_review.formats.trace import Figure

_RECORDS, _CHARACTERS = 2000, 4_000_000
# Position, line, id, task type, scan, figures, and then digest, question, format, spans and text.
# Plain tuples, since these cross between processes many times more quickly than objects do.
Readable = tuple[int, int, str, str, str, list[Figure] | None, tuple[str, str, str, str, str]]
# Position, line, id and cause.
Malformed = tuple[int, int, str | None, str]
# The number is how many of the file's bytes are done.
Chunk = tuple[list[Readable], list[Malformed], int]


def digest_of(value: Any) -> str:
    """A digest of the content, so that reformatting a file changes nothing."""
    try:
        canonical = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except TypeError:
        canonical = json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(canonical).hexdigest()[:32]


def read_chunks(path: Path, name: str) -> Iterator[Chunk]:
    format, stem = FORMATS[cortex.NAME], path.name.partition(".")[0].lower()
    readable: list[Readable] = []
    malformed: list[Malformed] = []
    characters = 0
    with open_file(path, name) as file:
        for entry in read_entries(file, name):
            try:
                format = format_of(as_record(entry.value), format)
                found = format.outline(entry.value, stem)
            except MalformedRecord as fault:
                cause = wrapper_cause(entry.value) or str(fault)
                malformed.append((entry.position, entry.line, label_of(entry.value), cause))
            else:
                spans = orjson.dumps(list(map(tuple, found.spans))).decode()
                content = (digest_of(entry.value), found.question[:300], format.NAME, spans, entry.text)
                named = (found.source_id, found.task_type, found.scan_name, found.figures)
                readable.append((entry.position, entry.line, *named, content))
            if (characters := characters + len(entry.text)) > _CHARACTERS or not entry.position % _RECORDS:
                yield readable, malformed, file.tell()
                readable, malformed, characters = [], [], 0
        yield readable, malformed, file.tell()
