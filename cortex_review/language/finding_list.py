"""An examination's list of findings, as plain data for the API and the commands."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from cortex_review.language.descriptions import descriptions_in, nearest_mention, stem_of
from cortex_review.language.disagreements import disagreements, size_votes
from cortex_review.language.mentions import ABSENT, PRESENT, Details, by_sentence
from cortex_review.language.row_groups import rows_of
from cortex_review.language.rows import BOTH, Row, Source
from cortex_review.language.sentences import Sentence
from cortex_review.language.trace_reading import ReadTrace
from cortex_review.language.vocabulary import LOBES
from cortex_review.language.wording import place_words

_DESCRIPTIONS = 8
_PLURALS = {"bone": "bones", "great vessel": "great vessels", "heart valve": "heart valves"}


class Unread(NamedTuple):
    """A sentence of an observation that is in no row. `trace` is a position among the traces."""

    trace: int
    stage: str
    sentence: Sentence


class FindingList:
    def __init__(self, traces: Sequence[ReadTrace]) -> None:
        self.traces, self.rows = traces, rows_of(traces)

    def not_understood(self) -> Iterator[Unread]:
        """Leaves out sentences that only weigh an option, or are about the technique or the history."""
        listed = {
            (one.trace, one.stage, one.mention.sentence.end) for row in self.rows for one in row.sources
        }
        for at, trace in enumerate(self.traces):
            for stage in trace.stages:
                if stage.kind == "observation":
                    claiming = {one.sentence.end: one.sentence for one in stage.mentions}
                    claiming |= {one.end: one for one in stage.not_understood}
                    for end in sorted(claiming):
                        if (at, stage.stage.key, end) not in listed:
                            yield Unread(at, stage.stage.key, claiming[end])

    def described(self) -> list[dict[str, Any]]:
        """A mention's `trace` is a position among the traces, for the caller to replace with an id."""
        return [self._describe(row) for row in self.rows]

    def _describe(self, row: Row) -> dict[str, Any]:
        votes = size_votes(row) if row.status != ABSENT else []
        lobes = (
            [row.place[1]]
            if row.place[1]
            else _agreed(row, lambda details: [lobe for _, lobe in details.places])
        )
        lobes = [lobe for lobe in LOBES if lobe in lobes]
        sides = ("right", "left") if row.place[0] == BOTH else (row.place[0],)
        places = {(side, lobe) for side in sides for lobe in lobes or [""]} - {("left", "middle")}
        sites = _agreed(row, lambda details: row.finding.sites.intersection(details.structures))
        return {
            "key": row.key(),
            "finding": row.finding.name,
            "organ": row.finding.organ,
            "status": row.status,
            "title": _title(row),
            "side": row.place[0] or None,
            "lobes": lobes,
            "segments": _agreed(row, lambda details: details.segments),
            "place": ", ".join(filter(None, [place_words(places), *sites])),
            "size_mm": max(votes[0].size) if votes else None,
            "sizes": [
                {"mm": max(size), "dimensions": list(size), "traces": len(traces), "disputed": disputed}
                for size, traces, disputed in votes
            ],
            "sites": sites,
            "descriptions": self._descriptions(row),
            "number": next(iter(_agreed(row, lambda details: [details.number])), None),
            "degree": next(iter(_agreed(row, lambda details: [details.degree])), None),
            "partial": row.partial,
            "labels": row.labels(),
            "traces": len(row.traces),
            "left_out_of_report": self._left_out_of_report(row),
            "disagreements": [
                {
                    "kind": one.kind,
                    "traces": one.traces,
                    "row": one.other and one.other.key(),
                    "message": one.message,
                }
                for one in disagreements(row, self.rows)
            ],
            "mentions": [_mention(source) for source in _in_reading_order(row.sources)],
        }

    @cached_property
    def _described(self) -> dict[int, list[str]]:
        """The descriptions in the observations, by the id of the mention that each is about."""
        found = defaultdict(list)
        observations = (one for trace in self.traces for one in trace.stages if one.kind == "observation")
        for mentions in (own for stage in observations for own in by_sentence(stage.mentions)):
            for one in descriptions_in(mentions[0].sentence, mentions):
                found[id(nearest_mention(one, mentions))].append(one.text)
        return found

    def _descriptions(self, row: Row) -> list[str]:
        """The other words that several of its traces use for it, such as "spiculated". Commonest first."""
        using: dict[str, set[int]] = defaultdict(set)
        words: dict[str, str] = {}
        for source in row.sources:
            for word in self._described.get(id(source.mention), ()):
                using[stem_of(word)].add(source.trace)
                words.setdefault(stem_of(word), word)
        fewest = min(len(row.traces), max(2, len(row.traces) / 8))
        common = sorted(
            (stem for stem in using if len(using[stem]) >= fewest), key=lambda one: -len(using[one])
        )
        return [words[stem] for stem in common[:_DESCRIPTIONS]]

    def _left_out_of_report(self, row: Row) -> bool:
        """What one trace among many states is more likely its own mistake than the report's."""
        reports = [at for at, trace in enumerate(self.traces) if trace.is_report]
        supported = len(row.traces) > 1 or len(self.traces) < 3
        return row.status == PRESENT and supported and bool(reports) and row.traces.isdisjoint(reports)


def _title(row: Row) -> str:
    name, organ = row.finding.name, row.finding.organ
    if row.status != ABSENT:
        return name[0].upper() + name[1:]
    if row.partial and row.beside_present:
        return f"No other {name}"
    if row.finding.whole_organ:
        return f"Normal {_PLURALS.get(organ, organ)}{' (in some respects)' * row.partial}"
    return f"No {name}{' (of some kinds)' * row.partial}"


def _agreed(row: Row, values: Callable[[Details], Iterable[str]]) -> list[str]:
    """The values from a third of the traces that give any, and an eighth of them all. Commonest first."""
    if row.status == ABSENT:
        return []
    # A mention of several places may be giving another one's details.
    own = [
        one
        for one in row.sources
        if not row.place[1] or row.place[0] == BOTH or len(one.mention.details.places) < 2
    ]
    given = sorted({(one.trace, value) for one in own for value in values(one.mention.details) if value})
    votes, giving = Counter(value for _, value in given), len({trace for trace, _ in given})
    return [
        value
        for value, number in votes.most_common()
        if 3 * number >= giving and 8 * number >= len(row.traces)
    ]


def _in_reading_order(sources: list[Source]) -> list[Source]:
    """One for each sentence, with the observations before the other stages."""
    first: dict[tuple[bool, int, str, int], Source] = {}
    for one in sources:
        first.setdefault(
            (not one.stage.startswith("observation"), one.trace, one.stage, one.mention.sentence.end), one
        )
    return [first[key] for key in sorted(first)]


def _mention(source: Source) -> dict[str, Any]:
    sentence = source.mention.sentence
    return {
        "trace": source.trace,
        "stage": source.stage,
        "text": sentence.text,
        "heading": (sentence.label if not sentence.text.lstrip("*_| ").startswith(sentence.label) else "")
        or sentence.heading,
        "start": sentence.start,
        "end": sentence.end,
        "spans": source.mention.spans(),
    }
