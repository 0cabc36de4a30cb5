"""Filtering records by the findings that they state as present, which the rule checks store."""

import difflib
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from django.db.models import Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import count, listed
from cortex_review.formats import cortex
from cortex_review.language.vocabulary import Finding, vocabulary
from cortex_review.traces.models import Record, RecordQuerySet


@cache
def rules_digest() -> str:
    """A digest of the checks' source and vocabulary, so that traces are checked again if either changes."""
    folders = (files(f"cortex_review.language{name}") for name in (".checks", ".conflicts", ""))
    sources = sorted(
        (file.name, file.read_bytes()) for folder in folders for file in folder.iterdir() if file.is_file()
    )
    rules = b"".join(source for _, source in sources) + vocabulary().digest.encode()
    return hashlib.sha256(rules).hexdigest()[:16]


def named_findings() -> list[Finding]:
    """Leaves out those that stand for anything wrong with an organ, which are only ever denied."""
    findings = (one for one in vocabulary().findings.values() if not one.whole_organ)
    return sorted(findings, key=lambda one: one.name.casefold())


def find_finding(name: str) -> str:
    """The vocabulary's spelling of the name, which may be given in any case."""
    known, wanted = [one.name for one in named_findings()], " ".join(name.casefold().split())
    if name in known:
        return name
    if same := next((one for one in known if one.casefold() == wanted), None):
        return same
    containing = [one for one in known if wanted in one.casefold()]
    near = list(dict.fromkeys([*containing, *difflib.get_close_matches(wanted, known)]))
    advice = f"The nearest names are: {listed(near)}." if near else "list_findings shows a dataset's."
    raise UserError(f"There is no finding {name}. {advice}")


def packed(findings: Iterable[str]) -> str:
    """The names as they are stored. Each is in quotation marks, so that none is found within another."""
    return json.dumps(sorted(findings))


def stating(records: RecordQuerySet, finding: str) -> RecordQuerySet:
    """Refuses while any of the records is unchecked, since it would be left out whatever it states."""
    name = json.dumps(find_finding(finding))
    # In two steps, so that only the unchecked records' rows are read for their format.
    unchecked = records.exclude(stated__rules=rules_digest())
    behind = Record.objects.filter(pk__in=unchecked, format=cortex.NAME)
    if number := behind.count():
        datasets = sorted(behind.order_by().values_list("dataset__name", flat=True).distinct())
        raise Conflict(
            f"Filtering by finding needs up-to-date rule checks, and they are still to be run on "
            f"{count(number, 'trace')} of {listed(datasets)}. If they are running, wait for them. "
            "Otherwise run them under Checks, or with check_traces.",
            "checks_behind",
        )
    return records.filter(GreaterThan(StrIndex("stated__findings", Value(name)), 0))
