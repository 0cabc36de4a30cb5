"""MedRCube's accuracy by axis and by competency voxel, and its credibility groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

AXES = ("task", "modality", "parts", "dataset")
_HIGH_LEVEL = ("Disease Diagnosis", "Abnormity Diagnosis", "Severity Grading")
_UNPAIRED = ("Report Generation", "View Identification")
# By whether the low-level and the high-level item were right.
_GROUPS = {(True, True): "A", (True, False): "B", (False, False): "C", (False, True): "D"}


@dataclass(frozen=True)
class Result:
    """One item of a run. `picture` is None if the item has none."""

    record: int
    id: str
    place: Mapping[str, str]
    picture: object
    question: str
    answer: str
    reply: str
    choice: str | None
    authors_correct: bool
    our_correct: bool
    correct: bool

    @property
    def misread(self) -> bool:
        return self.authors_correct != self.our_correct


def _tally(results: Sequence[Result]) -> dict[str, Any]:
    correct = sum(one.correct for one in results)
    return {"n": len(results), "correct": correct, "accuracy": correct / len(results) if results else None}


def _by(results: Iterable[Result], axes: Sequence[str]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    groups = defaultdict(list)
    for one in results:
        groups[tuple(one.place[axis] for axis in axes)].append(one)
    return ((names, _tally(groups[names])) for names in sorted(groups))


def pairs(results: Iterable[Result]) -> Iterator[tuple[str, Result, Result]]:
    """Pairs each high-level item with every low-level one on its picture, and gives the pair's group."""
    by_picture = defaultdict(list)
    for one in results:
        if one.picture is not None and one.place["task"] not in _UNPAIRED:
            by_picture[one.picture].append(one)
    for items in by_picture.values():
        for high in (one for one in items if one.place["task"] in _HIGH_LEVEL):
            for low in (one for one in items if one.place["task"] not in _HIGH_LEVEL):
                yield _GROUPS[low.correct, high.correct], low, high


def measure(results: Sequence[Result]) -> dict[str, Any]:
    paired = list(pairs(results))
    counted = Counter(group for group, _, _ in paired)
    members = Counter(group for group, _ in {(group, one.record) for group, *pair in paired for one in pair})
    a, _, c, d = (counted[group] for group in "ABCD")
    voxel = AXES[:3]
    return {
        "overall": _tally(results),
        "axes": {axis: [{"name": name, **own} for (name,), own in _by(results, [axis])] for axis in AXES},
        "voxels": [dict(zip(voxel, names, strict=True)) | own for names, own in _by(results, voxel)],
        "groups": {group: counted[group] for group in "ABCD"},
        "group_items": {group: members[group] for group in "ABCD"},
        "luck_rate": d / (a + d) if a + d else None,
        "shortcut_probability": d / (c + d) if c + d else None,
        "misread": sum(one.misread for one in results),
    }
