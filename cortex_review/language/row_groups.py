"""Groups the mentions in an examination's traces into one row for each finding, place and status."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cortex_review.language.mentions import ABSENT, PRESENT, UNCERTAIN, Mention, Place
from cortex_review.language.row_places import join_in_passing, placed_rows
from cortex_review.language.rows import BOTH, Row, Source
from cortex_review.language.trace_reading import ReadTrace
from cortex_review.language.vocabulary import vocabulary


def rows_of(traces: Sequence[ReadTrace]) -> list[Row]:
    """Abnormal rows come first, and within each status the rows that most traces state."""
    stated: dict[str, dict[str, list[Source]]] = defaultdict(lambda: defaultdict(list))
    passing: list[Source] = []
    for at, trace in enumerate(traces):
        for stage in trace.stages:
            for mention in stage.mentions:
                if mention.finding:
                    makes_row = _makes_row(mention, stage.kind)
                    sources = stated[mention.status][mention.finding] if makes_row else passing
                    sources.append(Source(at, stage.stage.key, mention))
    present = placed_rows(PRESENT, stated[PRESENT], [])
    uncertain = placed_rows(UNCERTAIN, stated[UNCERTAIN], present)
    absent = [row for name, sources in stated[ABSENT].items() for row in _denials(name, sources, present)]
    for source in passing:
        if source.mention.status == PRESENT:
            join_in_passing(source, present)
        elif source.mention.status == ABSENT:
            _join_denial(source, present, absent)
    by_traces = (sorted(rows, key=lambda row: -len(row.traces)) for rows in (present, uncertain, absent))
    return [row for rows in by_traces for row in rows]


def _makes_row(mention: Mention, kind: str) -> bool:
    """A sign, or what the reasoning says in passing, can only join a row that is there already."""
    if mention.implied or kind == "reason":
        return False
    # An answer's doubts are its differential diagnosis, and its limited denials are part of its argument.
    return kind == "observation" or (mention.status != UNCERTAIN and not mention.partial)


def _place_of(mention: Mention) -> Place:
    """Its side and its lobe, as far as it has only one of each."""
    sides, lobes = ({place[part] for place in mention.details.places} for part in (0, 1))
    return (sides.pop() if len(sides) == 1 else "", lobes.pop() if len(lobes) == 1 else "")


def _denials(name: str, sources: list[Source], present: list[Row]) -> Iterator[Row]:
    """One row, unless the finding is also stated. Then "none", "none on the left" and "no other" differ."""
    finding = vocabulary().findings[name]
    stated = [row for row in present if row.may_be(finding)]
    if not stated:
        places = {_place_of(one.mention) for one in sources}
        # If each denies it in some place or other, together they may still not deny it everywhere.
        partial = all(one.mention.partial for one in sources) or (
            len(places) > 1 and all(lobe for _, lobe in places)
        )
        yield (row := Row(finding, ABSENT, places.pop() if len(places) == 1 else ("", ""), partial))
        row.add(sources)
        return
    rows: dict[tuple[Place, bool], Row] = {}
    for source in sources:
        place = _place_of(source.mention)
        # A trace that states the finding itself can only be denying more of it.
        conflicts = any(source.trace not in row.traces and row.is_denied_by(source.mention) for row in stated)
        other_side = bool(place[0]) and all(row.place[0] not in (place[0], BOTH, "") for row in stated)
        key = (place, False) if conflicts or (other_side and not place[1]) else (("", ""), True)
        rows.setdefault(key, Row(finding, ABSENT, *key, beside_present=True)).add([source])
    yield from rows.values()


def _join_denial(source: Source, present: list[Row], absent: list[Row]) -> None:
    mention = source.mention
    finding = vocabulary().findings[mention.finding]
    rows = [row for row in absent if row.finding is finding and row.place in (("", ""), _place_of(mention))]
    if stated := [row for row in present if row.may_be(finding)]:
        limited = mention.partial or mention.implied or any(source.trace in row.traces for row in stated)
        rows = [row for row in rows if row.partial == limited or (row.place[0] and not limited)]
    if rows:
        rows[0].add([source])
