"""The log says what failed and where. It leaves out an error's own words, which may quote a trace."""

import logging
import traceback
from typing import Any

from cortex_review.common.text import printable


class Discreet(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))

    def formatException(self, ei: Any) -> str:
        parts, fault, seen = [], ei[1], set()
        while fault is not None and id(fault) not in seen:
            seen.add(id(fault))
            frames = "".join(traceback.format_tb(fault.__traceback__))
            reason = printable(f": {fault.strerror}") if isinstance(fault, OSError) else ""
            kind = f"{type(fault).__module__}.{type(fault).__qualname__}".removeprefix("builtins.")
            parts.append(f"Traceback (most recent call last):\n{frames}{kind}{reason}")
            fault = fault.__cause__ or fault.__context__
        return "\nIt led to:\n".join(reversed(parts))

    def format(self, record: logging.LogRecord) -> str:
        # Another handler may have left its own wording of the error here.
        record.exc_text = None
        return super().format(record)
