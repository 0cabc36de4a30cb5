"""Errors whose message is written for the user. Anything else that is raised is a bug."""

from typing import Any


class UserError(Exception):
    """Says what is wrong, where, and what to do next."""

    code = "invalid"


class Conflict(UserError):
    """The request is well formed, but the present state of things does not allow it."""

    def __init__(self, message: str, code: str = "conflict", **details: Any) -> None:
        super().__init__(message)
        self.code, self.details = code, details


class MalformedRecord(UserError):
    """One record cannot be reviewed. The rest of its file can."""


class NothingRead(UserError):
    """Every record of an import was set aside. `result` lists them all, as a success would."""

    def __init__(self, message: str, result: dict[str, Any]) -> None:
        super().__init__(message)
        self.result = result


class UnreadableReply(UserError):
    """A model answered, but not with what was asked for."""


class Unavailable(Exception):
    """Something that the app depends on is down or full. The same request may work later."""


def first_line(fault: BaseException) -> str:
    """A database gives its reason first, and then may quote the row."""
    return str(fault).strip().partition("\n")[0].rstrip(".")
