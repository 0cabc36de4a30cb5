"""Finds which of a dataset's questions an output, or a judge's verdict, is about. Never by position."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import orjson
from django.db.models import QuerySet

from cortex_review.common.errors import MalformedRecord
from cortex_review.formats import cortex
from cortex_review.formats.outputs import Given, key_of, scan_stem, stages_in
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import cortex_records


def parsed(text: str) -> dict[str, Any]:
    """A record's text, which may hold numbers that are not strict JSON."""
    try:
        return dict(orjson.loads(text))
    except orjson.JSONDecodeError:
        return dict(json.loads(text))


def identities(records: QuerySet[Record]) -> dict[int, tuple[Any, ...]]:
    """Equal for two versions of a record that ask the same, with the same options in the same order."""
    rows = records.values_list("pk", "task_type", "source_id", "scan", "text")
    return {pk: (*own, key_of(cortex.first_exchange(parsed(text))[0])) for pk, *own, text in rows.iterator()}


class Questions:
    """Each question is given out once. Equal questions about one scan are given out in order."""

    def __init__(self, dataset: Dataset) -> None:
        self.by_id: dict[str, list[int]] = defaultdict(list)
        self.by_words: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.about: dict[int, tuple[str, str]] = {}
        self.taken: set[int] = set()
        self.records = cortex_records(dataset).order_by("pk")
        stems: dict[str, str] = {}
        rows = self.records.values_list("pk", "source_id", "task_type", "scan__name", "text")
        for pk, source_id, task_type, scan, text in rows.iterator():
            stem = stems.get(scan) or stems.setdefault(scan, scan_stem(scan))
            words = key_of(cortex.first_exchange(parsed(text))[0])
            self.by_id[source_id].append(pk)
            self.by_words[stem, words].append(pk)
            self.about[pk] = (stem, task_type)
        self.scans = set(stems.values())

    def candidates(self, given: Given) -> list[int]:
        """Ids such as 17 recur from file to file, so an id counts only on its own scan."""
        by_words = self.by_words.get((given.scan, key_of(given.question)), [])
        by_id = [pk for pk in self.by_id.get(given.id, ()) if given.scan in ("", self.about[pk][0])]
        for narrower in (
            [pk for pk in by_id if pk in by_words],
            [pk for pk in by_id if self.about[pk][1] == given.task_type],
            by_id if len(by_id) == 1 else [],
        ):
            if narrower:
                return narrower
        return by_words

    def take(self, given: Given) -> int:
        if not (every := self.candidates(given)):
            if given.scan not in self.scans:
                raise MalformedRecord(f"the dataset has no question about the scan '{given.scan}'")
            raise MalformedRecord("no question of the dataset has this id, or these words about this scan")
        if not (free := [pk for pk in every if pk not in self.taken]):
            raise MalformedRecord("an earlier output answers the same question")
        if len(free) > 1 and given.reference is not None:
            free = self._with_answer(free, given.reference) or free
        self.taken.add(free[0])
        return free[0]

    def _with_answer(self, ids: Iterable[int], answer: str) -> list[int]:
        texts = self.records.filter(pk__in=list(ids)[:50]).values_list("pk", "text")
        wanted = key_of(stages_in(answer)[0].get("answer", ""))
        return [
            pk
            for pk, text in texts
            if key_of(stages_in(cortex.first_exchange(parsed(text))[1])[0].get("answer", "")) == wanted
        ]
