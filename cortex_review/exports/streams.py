from collections.abc import Callable, Iterable, Iterator, Sequence

_CHUNK = 300
Report = Callable[[float], None]


class Ids:
    """Says whether an id is among them, in a byte for each id there has been, where a set takes sixty."""

    def __init__(self, ids: Sequence[int]) -> None:
        self.marks = bytearray(max(ids, default=0) + 1)
        for pk in ids:
            self.marks[pk] = 1

    def __contains__(self, pk: object) -> bool:
        return isinstance(pk, int) and pk < len(self.marks) and bool(self.marks[pk])


def in_chunks(ids: Sequence[int], report: Report) -> Iterator[Sequence[int]]:
    """Short queries, so that memory stays flat and no reader waits on an export."""
    for start in range(0, len(ids), _CHUNK):
        report(start / len(ids))
        yield ids[start : start + _CHUNK]


def json_array(values: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, value in enumerate(values):
        yield (b",\n" if number else b"\n") + value
    yield b"\n]"
