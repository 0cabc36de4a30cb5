"""One module for each benchmark format. docs/architecture.md says how to add one."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from cortex_review.common.text import storable
from cortex_review.formats import cortex, ddx, ddx_run, medrcube
from cortex_review.formats.fields import label_of, nested
from cortex_review.formats.trace import Outline, Span, Trace


class Format(Protocol):
    NAME: str
    # What its records are called in a sentence.
    TITLE: str
    # A stage's key is one of these, or one with a suffix such as _2.
    STAGES: tuple[str, ...]
    # Top-level text fields that every record has, for a bundle's metadata.
    FIELDS: dict[str, str]

    def recognises(self, record: dict[str, Any]) -> bool: ...

    def outline(self, record: dict[str, Any], file_stem: str) -> Outline:
        """Raises MalformedRecord for a record that cannot be read."""

    def read(self, text: str, spans: Sequence[Span]) -> Trace: ...

    def rewrite(self, text: str, spans: Sequence[Span], changes: Mapping[str, str]) -> str:
        """The record with some stages' text replaced. Raises UserError if that makes it invalid."""

    def chat(self, text: str) -> list[dict[str, str]]:
        """The record as the {role, content} messages that chat templates take."""


FORMATS: dict[str, Format] = {one.NAME: one for one in (cortex, medrcube, ddx_run, ddx)}


def format_of(record: dict[str, Any], otherwise: Format) -> Format:
    """A record that no format recognises is probably a broken record in its file's format."""
    return next((one for one in FORMATS.values() if one.recognises(record)), otherwise)


def wrapper_cause(value: Any) -> str | None:
    """Explains an unreadable record that is really a wrapper around all of the file's records."""
    holder, labelled = nested(value), label_of(value) is not None
    fields = [(key, one) for key, one in holder.items() if key not in ("conversations", "messages")]
    fields += [(f"{key}.{name}", one) for key, inner in fields for name, one in nested(inner).items()]
    how = None
    for key, one in fields:
        first = one[0] if isinstance(one, list) and one else one
        known = any(format.recognises(nested(first)) for format in FORMATS.values())
        if not how and isinstance(one, list) and (known or (not labelled and label_of(first))):
            how = f"under {storable(key)[:60]!r}"
        elif not how and not labelled and known:
            how = "by key"
    by_column = all(isinstance(one, dict | list) for one in holder.values())
    if not how and by_column and holder.keys() & {"id", "case_id", "columns"}:
        how = "by column"
    return how and (
        f"this is one object that holds the records {how}, not a list of records; "
        "write them as a JSON array or as JSON Lines"
    )


def set_aside_row(value: Any, place: str, cause: object) -> dict[str, str]:
    """How an import lists an entry of a file that it could not use."""
    return {"id": label_of(value) or "", "place": place, "cause": wrapper_cause(value) or str(cause)}
