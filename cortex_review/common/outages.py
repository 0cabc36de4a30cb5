"""Plain words for a failure of the database, the bucket or the disk."""

import sqlite3

from django.db import InterfaceError, OperationalError

from cortex_review.common.errors import Unavailable, UserError, first_line
from cortex_review.common.files import is_out_of_room
from cortex_review.common.text import storable

TRANSIENT_FAULTS = (OperationalError, InterfaceError, Unavailable)
_POSTGRESQL_DISK_FULL = "53100"


def cause_of(fault: BaseException) -> str:
    if isinstance(fault, UserError | Unavailable):
        return storable(str(fault))
    if isinstance(fault, TRANSIENT_FAULTS):
        return f"The database cannot be used: {first_line(fault)}."
    if isinstance(fault, KeyboardInterrupt):
        return "It was interrupted."
    if isinstance(fault, OSError) and fault.strerror:
        return storable(f"{fault.strerror}{f': {fault.filename}' if fault.filename else ''}.")
    return f"An unexpected {type(fault).__name__} stopped it. The server's log has the details."


def _database_is_full(fault: BaseException) -> bool:
    return (
        getattr(fault.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(fault.__cause__, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )


def outage(fault: BaseException | None) -> str:
    """Says what is down or full, without details that only an admin should see. Otherwise it is empty."""
    if fault and (is_out_of_room(fault) or _database_is_full(fault)):
        return "The server's disk is full."
    if isinstance(fault, OperationalError | InterfaceError):
        return "The database does not answer."
    return "The store of files does not answer." if isinstance(fault, Unavailable) else ""
