"""Every error is answered as {"detail": a sentence, "code": a word for scripts}."""

import logging
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import Http404
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from cortex_review.common.errors import Conflict, Unavailable, UserError
from cortex_review.common.files import is_out_of_room
from cortex_review.common.text import storable
from cortex_review.jobs.tasks import cause_of

_POSTGRESQL_DISK_FULL = "53100"
logger = logging.getLogger(__name__)


def error(status: int, detail: str, code: str) -> Response:
    return Response({"detail": storable(detail), "code": code}, status=status)


def _database_is_full(fault: BaseException) -> bool:
    return (
        getattr(fault.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(fault.__cause__, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )


def outage(fault: BaseException | None) -> str:
    """What is down or full, in words for anyone who may ask. Empty for any other fault."""
    if fault and (is_out_of_room(fault) or _database_is_full(fault)):
        return "The server's disk is full."
    if isinstance(fault, OperationalError | InterfaceError):
        return "The database does not answer."
    return "The store of files does not answer." if isinstance(fault, Unavailable) else ""


def answer_error(fault: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(fault, UserError):
        return error(409 if isinstance(fault, Conflict) else 400, str(fault), fault.code)
    if cause := outage(fault):
        logger.error("%s", cause_of(fault))
        return error(503, f"{cause} Try again shortly.", "unavailable")
    if isinstance(fault, ValidationError):
        return error(400, sentences(fault.detail), "invalid")
    if isinstance(fault, RequestDataTooBig):
        return error(
            413, f"A request may hold up to {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.", "too_large"
        )
    if isinstance(fault, TooManyFieldsSent | TooManyFilesSent):
        return error(413, "The request has too many files or fields. Send fewer at a time.", "too_large")
    # A row can be deleted between two queries of one request.
    if isinstance(fault, Http404 | ObjectDoesNotExist):
        fault = NotFound("It does not exist, or is not yours to see.")
    if response := exception_handler(fault, context):
        detail = response.data["detail"]
        response.data = {"detail": storable(str(detail)), "code": detail.code}
    return response


def sentences(detail: Any) -> str:
    return " ".join(islice(_sentences(detail, ""), 10))


def _sentences(detail: Any, place: str) -> Iterator[str]:
    if isinstance(detail, str):
        yield f"{place.lstrip('.')}: {detail}" if place else detail
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if key == "non_field_errors" or (isinstance(detail, list) and isinstance(inner, str)):
            yield from _sentences(inner, place)
        else:
            yield from _sentences(inner, f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key}")
