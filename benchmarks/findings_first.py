"""Traces held to the findings of a simulated reader, who answers only the list and knows the scan's facts."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from benchmarks import paraphrased, planted
from benchmarks.results import Result
from cortex_review.language.conflicts.comparison import CONFLICTS, Agreed, Comparison, compare
from cortex_review.language.conflicts.facts import facts_of, places_of
from cortex_review.language.finding_list import FindingList
from cortex_review.language.mentions import ABSENT, PRESENT, WEIGHED, Mention, Place, alike, may_coincide
from cortex_review.language.reader import read
from cortex_review.language.trace_reading import ReadTrace
from cortex_review.language.vocabulary import vocabulary

# The kinds of planted error that the image would reveal.
OF_THE_IMAGE = ("side", "lobe", "size", "presence", "unobserved", "consistent", "omission")
_SIDE = re.compile(r"\b(?:[Ll]eft|[Rr]ight|[LR][UL]L)\b")
_SWAPS = {"left": "right", "Left": "Right", "LUL": "RUL", "LLL": "RLL"}
_SWAPS |= {new: old for old, new in _SWAPS.items()}
_SIZE = re.compile(r"(\d+(?:\.\d+)?)(?=[ -]?[mc]m\b)")
_STAGES = ("observation", "reason", "answer")


class SimulatedReader:
    """It knows the scan from a text of its facts, which the product's own reader of language reads for it.

    `sound` is the list of the traces as they were written. Where the facts do not bear out one of its rows,
    a person would see true wordings under a wrong title, and report the row as misread.
    """

    def __init__(self, truth: str, sound: Sequence[ReadTrace] = ()) -> None:
        self.said = [one for one in read(truth).mentions if one.status not in (ABSENT, WEIGHED)]
        self.sound = {row["key"]: row for row in FindingList(sound).described()}

    def _seen(self, name: str) -> list[Mention]:
        exact = [one for one in self.said if one.finding == name]
        return exact or [one for one in self.said if one.finding in vocabulary().kin[name]]

    def answer(self, row: dict[str, Any]) -> dict[str, Any]:
        places, sound = places_of(row), self.sound.get(row["key"])
        if row["status"] == ABSENT:
            about = vocabulary().findings[row["finding"]]
            denied = about.covers if about.whole_organ else {about.name}
            stated = [one for one in self.said if one.finding in denied and not one.implied]
            wrong = any(not places or places & one.details.places for one in stated) and not row["partial"]
            return {"answer": "not_there" if wrong and not sound else "confirm"}
        seen = self._seen(row["finding"])
        here = [one for one in seen if _meet(places, one.details.places)]
        known = {place for one in seen for place in one.details.places}
        if self.sound and not sound:
            # A person who looks for it finds only what the facts put there.
            here = here if all(_is_among(place, known) for place in places) else []
        if not here:
            return {"answer": "unsure" if sound else "not_there"}
        sentences = {one.sentence for one in here}
        sizes = [size for one in self.said if one.sentence in sentences for size in one.details.sizes]
        true = sizes + [tuple(one["dimensions"]) for one in (sound or {}).get("sizes", ())]
        shown = [tuple(one["dimensions"]) for one in row["sizes"] if not one["disputed"]]
        if true and not all(any(alike(one, size) for size in true) for one in shown):
            return {"answer": "correct", "size_mm": max(true[0])}
        return {"answer": "confirm"}

    def compare(self, traces: Sequence[ReadTrace]) -> list[Comparison]:
        rows = FindingList(traces).described()
        answers = [{"finding": row["key"], **self.answer(row)} for row in rows]
        kept = [row for row, one in zip(rows, answers, strict=True) if one["answer"] != "not_there"]
        missed = [
            one
            for one in self.said
            if one.finding
            and one.status == PRESENT
            and not one.implied
            and not any(
                row["status"] != ABSENT
                and row["finding"] in (one.finding, *vocabulary().kin[one.finding])
                and _meet(places_of(row), one.details.places)
                for row in kept
            )
        ]
        facts = facts_of(rows, answers, [_as_added(one) for one in missed])
        return [compare(trace, facts) for trace in traces]


def _meet(places: Collection[Place], others: Collection[Place]) -> bool:
    return not (places and others) or any(may_coincide(one, other) for one in places for other in others)


def _is_among(place: Place, known: set[Place]) -> bool:
    return any(place[0] in ("", side) and place[1] in ("", lobe) for side, lobe in known)


def _as_added(mention: Mention) -> dict[str, Any]:
    sides, lobes = ({place[part] for place in mention.details.places} - {""} for part in (0, 1))
    size = max(map(max, mention.details.sizes), default=None)
    side = "bilateral" if len(sides) > 1 else min(sides, default=None)
    return {"finding": mention.finding, "side": side, "lobes": sorted(lobes), "size_mm": size}


def _swapped(text: str) -> str:
    return _SIDE.sub(lambda found: _SWAPS[found[0]], text)


def _doubled(text: str) -> str:
    return _SIZE.sub(lambda found: f"{2 * float(found[0]):g}", text)


def _changed(trace: dict[str, Any], change: Any) -> dict[str, Any]:
    return trace | {stage: change(trace[stage]) for stage in _STAGES}


def _bright_words(agreed: Agreed) -> list[str]:
    start, text = agreed.sentence.start, agreed.sentence.text
    return [word for first, last in agreed.beyond for word in text[first - start : last - start].split()]


def _grey_faults(before: dict[str, Any], after: ReadTrace, compared: Comparison) -> Iterator[bool]:
    """For each sentence that the error changed, whether all its new words are grey."""
    for stage in after.stages:
        was = before[stage.stage.key]
        grey = {
            one.sentence.end
            for one in compared.agreed[stage.stage.key]
            if set(_bright_words(one)) <= set(re.split(r"[\s,.;*()]+", was)) | set(was.split())
        }
        yield from (sentence.end in grey for sentence in stage.sentences if sentence.text not in was)


class Tally:
    def __init__(self) -> None:
        self.hits: Counter[str] = Counter()
        self.of: Counter[str] = Counter()
        self.examples: list[tuple[str, Any, Comparison]] = []

    def count(self, name: str, hit: int, of: int = 1) -> None:
        self.hits[name] += hit
        self.of[name] += of

    def share(self, *names: str) -> float:
        return 100 * sum(self.hits[name] for name in names) / max(1, sum(self.of[name] for name in names))

    def sound(self, name: str, traces: list[ReadTrace], compared: list[Comparison]) -> None:
        for trace, one in zip(traces, compared, strict=True):
            self.count(name, one.standing == CONFLICTS)
            self.examples += [(name, trace, one)] * (one.standing == CONFLICTS)

    def faulty(self, name: str, before: dict[str, Any], after: ReadTrace, compared: Comparison) -> None:
        self.count(name, compared.standing == CONFLICTS)
        self.examples += [(name, (before, after), compared)] * (compared.standing != CONFLICTS)


def on_paraphrases(scans: list[dict[str, Any]], tally: Tally) -> None:
    """Sides are swapped and sizes doubled by pattern: in one trace at a time, and then in all of them."""
    for scan in scans:
        truth, records = "\n".join(scan["present"]), scan["traces"]
        traces = [planted.parsed(one) for one in records]
        reader = SimulatedReader(truth, traces)
        tally.sound("sound by titles", traces, SimulatedReader(truth).compare(traces))
        compared = reader.compare(traces)
        tally.sound("sound", traces, compared)
        for trace, one in zip(traces, compared, strict=True):
            words = sum(len(sentence.text.split()) for sentence in trace.stages[1].sentences)
            agreed = one.agreed["observation"]
            grey = sum(len(own.sentence.text.split()) - len(_bright_words(own)) for own in agreed)
            tally.count("bright", words - grey, words)
            tally.count(
                "not wholly grey",
                words - sum(len(own.sentence.text.split()) for own in agreed if not own.beyond),
                words,
            )
        for change in (_swapped, _doubled):
            spoiled = {
                at: _changed(one, change) for at, one in enumerate(records) if _is_spoiled(one, change, scan)
            }
            read_again = {at: planted.parsed(one) for at, one in spoiled.items()}
            together = reader.compare([planted.parsed(_changed(one, change)) for one in records])
            for at, trace in read_again.items():
                alone = reader.compare([*traces[:at], trace, *traces[at + 1 :]])[at] if at % 3 == 0 else None
                for name, one in (("shared", together[at]), ("alone", alone)):
                    if one:
                        tally.faulty(name, records[at], trace, one)


def _is_spoiled(trace: dict[str, Any], change: Any, scan: dict[str, Any]) -> bool:
    """Whether the change surely makes its observation false, going by the words of the scan's facts."""
    facts, text = " ".join(scan["present"]), trace["observation"]
    if change is _doubled:
        return any(re.search(rf"\b{re.escape(size)}[ -]?mm", text) for size in _SIZE.findall(facts))
    return len({side.lower()[0] for side in _SIDE.findall(text)}) == 1 and bool(_SIDE.search(facts))


def on_planted(scans: list[dict[str, Any]], tally: Tally) -> None:
    """Each model-written error is planted alone among sound traces."""
    for scan in scans:
        records = scan["traces"]
        traces = [planted.parsed(one) for one in records]
        reader = SimulatedReader(scan["report"], traces)
        tally.sound("sound by titles", traces, SimulatedReader(scan["report"]).compare(traces))
        tally.sound("sound beside planted", traces, reader.compare(traces))
        for at, record in enumerate(records):
            for error in record["errors"]:
                if error["kind"] in OF_THE_IMAGE:
                    trace = planted.parsed(planted.spoiled(record, error))
                    compared = reader.compare([*traces[:at], trace, *traces[at + 1 :]])[at]
                    tally.faulty(error["kind"], record, trace, compared)
                    # What is left of a sentence after an omission is true.
                    for grey in _grey_faults(record, trace, compared) if error["kind"] != "omission" else ():
                        tally.count("grey", grey)
                        tally.examples += [("grey", (record, trace), compared)] * grey


def measure(name: str) -> Tally:
    tally = Tally()
    on_paraphrases(paraphrased.read_set(name), tally)
    on_planted(planted.read_set(name), tally)
    return tally


def findings_first(_: Any) -> Iterator[Result]:
    tally = measure("held_out")

    def result(title: str, *names: str, **target: float) -> Result:
        return Result(
            f"{title}, of {sum(tally.of[one] for one in names):,}", tally.share(*names), "%", **target
        )

    yield result("Words of observations left bright", "bright", at_most=25)
    yield result("Words in sentences that are not wholly grey", "not wholly grey")
    yield result("Traces with a model-written error of the image that conflict", *OF_THE_IMAGE, at_least=90)
    yield result("Traces with a swapped side or doubled size that conflict", "alone", at_least=90)
    yield result("The same, when all of a scan's traces share the error", "shared", at_least=90)
    yield result("Sound traces that conflict", "sound", "sound beside planted", at_most=5)
    yield result("The same, if the reader denies every misread row and reports none", "sound by titles")
    yield result("Faulty sentences that are grey", "grey", at_most=1)
