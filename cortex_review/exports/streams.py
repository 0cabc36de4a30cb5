"""Reading and writing an export a little at a time, so that memory stays flat and no reader waits."""

from collections.abc import Iterable, Iterator, Sequence

from django.db.models import QuerySet

from cortex_review.common.bulk import id_list
from cortex_review.exports.formats import Progress
from cortex_review.reviews.models import Resolution

_ROWS_A_QUERY = 1000


class IdSet:
    """Takes one byte for each id up to the highest, where Python's set takes sixty for each member."""

    def __init__(self, ids: Sequence[int]) -> None:
        self.marks = bytearray(max(ids, default=0) + 1)
        for pk in ids:
            self.marks[pk] = 1

    def __contains__(self, pk: object) -> bool:
        return isinstance(pk, int) and pk < len(self.marks) and bool(self.marks[pk])


def in_groups(ids: Sequence[int], progress: Progress | None) -> Iterator[Sequence[int]]:
    for start in range(0, len(ids), _ROWS_A_QUERY):
        if progress:
            progress(start / len(ids))
        yield ids[start : start + _ROWS_A_QUERY]


def resolution_groups(ids: Sequence[int], progress: Progress | None = None) -> Iterator[QuerySet[Resolution]]:
    """Each group is in the order in which its records were imported."""
    for group in in_groups(ids, progress):
        yield Resolution.objects.filter(pk__in=id_list(group)).order_by("item__record")


def json_array(values: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, value in enumerate(values):
        yield (b",\n" if number else b"\n") + value
    yield b"\n]"
