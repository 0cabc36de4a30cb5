"""What an edit made of each of a stage's statements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from cortex_review.common.text import comparable
from cortex_review.language.sides import is_relative, sides_in
from cortex_review.language.statements import Statement, gist_of

# Aligning and pairing take time that grows at least with the square of these numbers of sentences.
_ALIGNED = 100
_PAIRED = 20
# A statement and its new text: empty if it was removed, None if there is no telling which.
Correction = tuple[Statement, str | None]


def corrections_in(before: list[Statement], after: list[Statement], edited: str) -> Iterator[Correction]:
    """`edited` is the text that `after` came from."""
    kept = {(one.context, comparable(one.text)) for one in after}
    for old, new in _changes(before, after, edited):
        # Taking out a repetition does not make the statement wrong.
        repeated = new == "" and (old.context, comparable(old.text)) in kept
        yield old, None if repeated or (new and is_relative(sides_in(new))) else new


def _common(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _changes(before: list[Statement], after: list[Statement], edited: str) -> Iterator[Correction]:
    was, now = ([comparable(one.text) for one in side] for side in (before, after))
    head = _common(was, now)
    tail = _common(was[head:][::-1], now[head:][::-1])
    yield from _moved(before[:head], after[:head])
    yield from _moved(before[len(was) - tail :], after[len(now) - tail :])
    before, after = before[head : len(was) - tail], after[head : len(now) - tail]
    was, now = was[head : len(was) - tail], now[head : len(now) - tail]
    if was and now and max(len(was), len(now)) > _ALIGNED:
        yield from ((one, None) for one in before)
        return
    for change, start, end, new_start, new_end in SequenceMatcher(
        None, was, now, autojunk=False
    ).get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        if change == "equal":
            yield from _moved(old, new)
        elif not new:
            yield from ((one, "") for one in old)
        elif len(old) == 1 and "\n" not in (text := edited[new[0].start : new[-1].end]):
            yield old[0], text
        else:
            yield from _paired(old, new)


def _moved(old: list[Statement], new: list[Statement]) -> Iterator[Correction]:
    """The same words under another label are no longer the same statement."""
    return (
        (one, None) for one, other in zip(old, new, strict=True) if one.key and one.context != other.context
    )


def _paired(old: list[Statement], new: list[Statement]) -> Iterator[Correction]:
    """Each with the new sentence most like it. One without is gone only if no new sentence is left over."""
    left, found = set(new), {}
    words = {one: Counter(gist_of(one.text)) for one in (*old[:_PAIRED], *new[:_PAIRED])}
    likeness = {
        (one, other): 2
        * (words[one] & words[other]).total()
        / (words[one].total() + words[other].total() or 1)
        for one in old[:_PAIRED]
        for other in new[:_PAIRED]
    }
    for one, other in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[one, other] >= 0.5 and one not in found and other in left:
            found[one] = other.text
            left.remove(other)
    return ((one, found.get(one, None if left or len(old) > _PAIRED else "")) for one in old)
