"""Help that a reader can do without, and whose failure must never keep them from a trace."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)


@contextmanager
def dispensable(name: str, assignment: int) -> Iterator[None]:
    try:
        yield
    except Exception:
        logger.exception("Assignment %s is served without %s, which failed.", assignment, name)
