"""Every error is answered as {"detail": a sentence, "code": a word for scripts}."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.outages import cause_of, outage
from cortex_review.common.text import storable

logger = logging.getLogger(__name__)


def error(status: int, detail: str, code: str, **details: Any) -> Response:
    return Response({"detail": storable(detail), "code": code, **details}, status=status)


def answer_error(fault: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(fault, Conflict):
        return error(409, str(fault), fault.code, **fault.details)
    if isinstance(fault, UserError):
        return error(400, str(fault), fault.code)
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
