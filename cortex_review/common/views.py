import io
from collections.abc import Callable, Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers, viewsets
from rest_framework.response import Response

from cortex_review.common.api_defaults import TooLarge
from cortex_review.common.decoding import text_of
from cortex_review.common.storage import scratch_folder
from cortex_review.common.validation import validated


class Resource(viewsets.GenericViewSet):
    """A view that checks its input, and pages its lists, with the serializer of each operation."""

    lookup_value_converter = "int"

    def body(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        return validated(shape, self.request.data)

    def upload(self, shape: type[serializers.Serializer], limit: int) -> dict[str, Any]:
        """Refuses a form that is too large before reading it."""
        if int(self.request.headers.get("Content-Length") or 0) > limit:
            raise TooLarge(f"This upload may hold {limit >> 20:,} MiB. The command line takes more.")
        # Django keeps large files there as they arrive.
        scratch_folder()
        return self.body(shape)

    def text_in(self, file: UploadedFile, limit: int) -> str:
        return text_of(io.BufferedReader(io.BytesIO(file.read())), file.name or "The file", limit)

    def query(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        return validated(shape, {name: value for name, value in self.request.query_params.items() if value})

    def page(
        self, rows: Any, shape: type[serializers.Serializer], complete: Callable[[Any], Sequence[Any]] = list
    ) -> Response:
        """`complete` adds what is too costly to work out for any but the rows on this page."""
        return self.get_paginated_response(shape(complete(self.paginate_queryset(rows)), many=True).data)
