"""Which mentions are of one lesion: "left lung" may be "left lower lobe", and a "mass" a "nodule"."""

from collections import defaultdict

from cortex_review.language.mentions import SIDES, Mention, Place, Size, alike, may_coincide
from cortex_review.language.rows import BOTH, Row, Source
from cortex_review.language.vocabulary import Finding, vocabulary

_BOTH_SIDES = frozenset((side, "") for side in SIDES)


def placed_rows(status: str, by_finding: dict[str, list[Source]], settled: list[Row]) -> list[Row]:
    """Particular findings and places get their rows first, so that vaguer words can join them."""
    known = vocabulary().findings
    rows: list[Row] = []
    for name in sorted(by_finding, key=lambda name: len(known[name].covers)):
        finding, by_place = known[name], defaultdict(list)
        rows = _without_synonyms(rows) if finding.covers else rows
        for source in by_finding[name]:
            # A trace that states a finding and then hedges about it has not made a second claim.
            if stated := [row for row in settled if source.trace in row.traces and row.may_be(finding)]:
                stated[0].add([source])
            else:
                for place in _row_places(source.mention, finding):
                    by_place[place].append(source)
        for place in sorted(by_place, key=lambda one: (not one[1], not one[0], one[0] != BOTH, one)):
            new = Row(finding, status, place)
            meant = _rows_meant(new, rows, len({one.trace for one in by_place[place]}))
            for source in by_place[place]:
                for row in _choose(source, meant, place) or [new]:
                    row.add([source])
            rows += [new] if new.sources else []
    return _without_synonyms(rows)


def join_in_passing(source: Source, rows: list[Row]) -> None:
    """Adds a mention to each row that it can only be about. It makes no row of its own."""
    finding = vocabulary().findings[source.mention.finding]
    if kin := [row for row in rows if row.may_be(finding)]:
        for place in _row_places(source.mention, finding):
            sides = (place[0], "") if place[0] != BOTH else (BOTH, "", *SIDES)
            meant = [row for row in kin if not place[0] or row.place[0] in (*sides, BOTH)]
            meant = [row for row in meant if may_coincide(("", place[1]), ("", row.place[1]))]
            for row in _choose(source, meant, place):
                row.add([source])


def _row_places(mention: Mention, finding: Finding) -> set[Place]:
    """The places that it would get a row for. The same lobe on both sides is one bilateral place."""
    places = mention.details.places
    if len(places) < 2 and finding.extent != "diffuse":
        return set(places) or {("", "")}
    if finding.extent == "diffuse" or places >= _BOTH_SIDES:
        sides = {side for side, _ in places if side}
        return {(BOTH if sides == SIDES else min(sides, default=""), "")}
    lobed = {place for place in places if place[1]}
    kept = lobed | {place for place in places if not any(may_coincide(place, one) for one in lobed)}
    if finding.extent == "focal" and len(mention.details.pairs) > 1:
        return kept
    return {(BOTH if {("right", lobe), ("left", lobe)} <= kept else side, lobe) for side, lobe in kept}


def _within(place: Place, other: Place) -> bool:
    """Whether `place` is a vaguer way of saying `other`, or the same."""
    return place[0] in ("", other[0]) and place[1] in ("", other[1])


def _rows_meant(new: Row, rows: list[Row], stating: int) -> list[Row]:
    """The rows that a finding at a place, which so many traces state, may be another way of saying."""
    (side, lobe), kin = new.place, [row for row in rows if row.may_be(new.finding)]
    # A general word may give a place more exactly than the particular one did.
    general = [row for row in kin if row.finding is not new.finding and _within(row.place, new.place)]
    if meant := [row for row in kin if _within(new.place, row.place) or row in general]:
        return meant
    if side == BOTH and not lobe:
        sided = [row for row in kin if row.place[0] in SIDES]
        return sided if sorted(row.place[0] for row in sided) == ["left", "right"] else []
    if new.finding.extent == "focal" and lobe:
        return []
    # One side of a bilateral finding, unless the few traces that call it bilateral are outvoted.
    bilateral = [row for row in kin if row.place[0] == BOTH and 3 * len(row.traces) >= stating]
    return [row for row in bilateral if not lobe or row.place[1] in ("", lobe)]


def _same_size(sizes: frozenset[Size] | set[Size], others: set[Size]) -> bool:
    return any(alike(one, other) for one in sizes for other in others)


def _choose(source: Source, rows: list[Row], place: Place) -> list[Row]:
    """Of the rows that a mention may mean, those that it must. None if it could as well be a new lesion."""
    if not rows:
        return []
    sizes = source.mention.details.sizes
    if place[0] == BOTH and all(row.place[0] in SIDES for row in rows):
        return rows
    if len(rows) == 1:
        # Its own trace may have given that row another size.
        own = (
            {
                size
                for one in rows[0].sources
                if one.trace == source.trace
                for size in rows[0].sizes_of(one.mention)
            }
            if sizes
            else set()
        )
        second = own and rows[0].finding.extent == "focal" and not _same_size(sizes, own)
        return (
            [] if second and source.stage.startswith("observation") and not source.mention.implied else rows
        )
    named = [row for row in rows if row.finding.name == source.mention.finding] or rows
    described = [row for row in named if source.trace in row.traces]
    for narrowed in ([row for row in rows if sizes and _same_size(sizes, row.sizes())], named, described):
        if len(narrowed) == 1:
            return narrowed
    # With no place of its own, it adds no claim to what its trace has said, or to what nearly all say.
    largest = max(described or named, key=lambda row: len(row.traces))
    overwhelming = 5 * len(largest.traces) >= 4 * sum(len(row.traces) for row in named)
    return [largest] if described or (overwhelming and place == ("", "")) else []


def _without_synonyms(rows: list[Row]) -> list[Row]:
    """One lesion that some traces call a nodule and others a mass is one row, under its commoner name."""
    kept: list[Row] = []
    for row in sorted(rows, key=lambda row: -len(row.traces)):
        if same := next((other for other in kept if _is_one_lesion(row, other)), None):
            same.add(row.sources)
        else:
            kept.append(row)
    return kept


def _is_one_lesion(row: Row, other: Row) -> bool:
    focal = row.finding.extent == other.finding.extent == "focal"
    if not (focal and other.finding.name in row.finding.like and _within(row.place, other.place)):
        return False
    sizes, theirs = row.sizes(), other.sizes()
    if sizes and theirs:
        return _same_size(sizes, theirs)
    # A trace that observes both is describing two.
    observing = [
        {one.trace for one in each.sources if one.stage.startswith("observation")} for each in (row, other)
    ]
    return bool(row.place[0]) and observing[0].isdisjoint(observing[1])
