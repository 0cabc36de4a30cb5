"""One module for each benchmark format. docs/architecture.md says how to add one."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from cortex_review.core.formats import cortex, ddx, ddx_run, medrcube
from cortex_review.core.trace import Outline, Span, Trace


class Format(Protocol):
    NAME: str
    # A stage's key is one of these, or one with a suffix such as _2.
    STAGES: tuple[str, ...]
    # Top-level text fields that every record has, for a bundle's metadata.
    FIELDS: dict[str, str]

    def recognises(self, record: Any) -> bool: ...

    def outline(self, record: Any, file_stem: str) -> Outline:
        """Raises MalformedRecord for a record that cannot be read."""

    def read(self, text: str, spans: Sequence[Span]) -> Trace: ...

    def rewrite(self, text: str, spans: Sequence[Span], changes: Mapping[str, str]) -> str:
        """The record with some stages' text replaced. Raises UserError if it would not be a valid one."""

    def chat(self, text: str) -> list[dict[str, str]]:
        """As {role, content} messages, for training."""


FORMATS: dict[str, Format] = {one.NAME: one for one in (cortex, medrcube, ddx_run, ddx)}


def format_of(record: Any, otherwise: Format) -> Format:
    """A record that none recognises is probably a broken one of its file's format."""
    return next((one for one in FORMATS.values() if one.recognises(record)), otherwise)
