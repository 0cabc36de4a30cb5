"""Many ids, stored as the first and the last of each unbroken range."""

from collections.abc import Iterable, Sequence


def ranges_of(ids: Iterable[int]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for pk in sorted(ids):
        if ranges and ranges[-1][1] == pk - 1:
            ranges[-1][1] = pk
        else:
            ranges.append([pk, pk])
    return ranges


def members(ranges: Iterable[Sequence[int]]) -> list[int]:
    return [pk for first, last in ranges for pk in range(first, last + 1)]
