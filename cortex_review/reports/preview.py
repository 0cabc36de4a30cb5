"""What a plan would come to, before anything is stored."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from cortex_review.accounts.people import find_person
from cortex_review.batches.allocation import lay_out
from cortex_review.batches.changes import find_batch
from cortex_review.batches.comparison import check_size
from cortex_review.batches.models import REFERENCE, Batch, Item
from cortex_review.batches.plan import Plan
from cortex_review.findings.standings import refresh_standings
from cortex_review.formats import cortex
from cortex_review.reports.pace import usual_pace
from cortex_review.reviews.answer_key import answer_key
from cortex_review.runs.selectors import find_run, output_texts
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.scoring.rubrics import find_rubric
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import find_dataset


def preview(plan: Plan) -> dict[str, Any]:
    layout, pace = lay_out(plan), usual_pace(plan.read)
    check_size(plan, layout.examinations)
    for examination in layout.examinations:
        examination.traces *= len(plan.outputs) or 1
    everything = [one for examination in layout.examinations for one in examination.traces]
    showable = set(Scan.objects.filter(status__in=SHOWABLE).values_list("pk", flat=True))
    practice = Item.objects.filter(batch__practice=True, batch__reviewers__in=plan.reviewers)
    practised = set(practice.values_list("scan__examination", flat=True))
    traces: Counter[str] = Counter()
    scans: Counter[str] = Counter()
    for examination in layout.examinations:
        for reader in examination.readers:
            traces[reader.username] += len(examination.traces)
            sittings = {(one.scan, one.early) for one in examination.traces}
            scans[reader.username] += len(sittings) if plan.read == Batch.Read.TRACES else 1
    return {
        "population": len(layout.population),
        "seed": layout.seed,
        "items": len(everything),
        "known": sum(bool(one.known) for one in everything),
        "read_twice": sum(
            not one.known for group in layout.examinations if group.needs > 1 for one in group.traces
        ),
        "suspect": sum(one.early for one in everything),
        "practised": 0 if plan.practice else sum(one.examination in practised for one in everything),
        "scans": len({one.scan for one in everything}),
        "patients": len({one.patient for one in everything}),
        "waiting_for_scan": sum(one.scan not in showable for one in everything),
        "reads": traces.total(),
        "hours": pace.hours(scans.total(), traces.total()),
        "pace": pace._asdict(),
        "strata": [stratum._asdict() for stratum in layout.strata],
        "by_reader": [
            {
                "username": name,
                "reads": traces[name],
                "scans": scans[name],
                "hours": pace.hours(scans[name], traces[name]),
            }
            for name in dict.fromkeys(reviewer.username for reviewer in plan.reviewers)
        ],
    }


def _reference_texts(questions: Sequence[Record]) -> dict[int, str]:
    return {one.pk: cortex.first_exchange(json.loads(one.text))[1] for one in questions}


def plan_of(given: dict[str, Any]) -> Plan:
    reviewers = [find_person(name) for name in given.pop("reviewers")]
    key = answer_key(find_batch(given.pop("answer_key"))) if "answer_key" in given else None
    if given["filter"].get("conflicts"):
        refresh_standings(find_dataset(given["filter"]["dataset"]))
    if "rubric" in given:
        given["rubric"] = find_rubric(given["rubric"])
    given["outputs"] = {
        name: _reference_texts
        if name == REFERENCE
        else partial(output_texts, find_run(given["filter"]["dataset"], name))
        for name in given.pop("runs", None) or ()
    }
    own: dict[str, Any] = {field.name: given.pop(field.name) for field in fields(Plan) if field.name in given}
    own.setdefault("name", "")
    return Plan(**own, criteria=given.pop("filter"), reviewers=reviewers, key=key, options=given)
