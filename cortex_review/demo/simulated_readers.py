"""Half-finished double reads by two scripted accounts, so that figures and disputes can be seen at once."""

import random
import uuid
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from cortex_review.accounts.models import User
from cortex_review.accounts.people import add_person
from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.plan import Plan
from cortex_review.demo.traces import planted_errors
from cortex_review.findings.assignments import list_of, next_findings
from cortex_review.findings.submission import FindingsSubmission, submit_findings
from cortex_review.formats.verdicts import ACCEPT, EDIT, REJECT, Verdict
from cortex_review.language.conflicts.facts import CONFIRM, NOT_THERE
from cortex_review.reviews.models import Review
from cortex_review.reviews.submission import Submission, submit_review
from cortex_review.traces.models import Record

NAME, FINDINGS_NAME = "Simulated double read", "Simulated findings, read twice"
_SCRIPTS = ("simulated-1", "simulated-2")
_SO_FAR = timedelta(days=9)


def _verdicts(record: Record, misses: bool, rewords: bool) -> list[Verdict]:
    originals, planted = record.originals(), planted_errors().get(record.source_id)
    given = {key: Verdict(key, ACCEPT) for key in originals}
    if planted and not misses:
        given[planted.stage] = Verdict(planted.stage, REJECT, reasons=[planted.reason], significant=True)
    elif rewords:
        given["answer"] = Verdict("answer", EDIT, f"In summary: {originals['answer']}", ["wording"])
    return list(given.values())


@transaction.atomic
def seed_simulated(dataset: str) -> None:
    if Batch.objects.filter(name=NAME).exists():
        return
    scripts = [add_person(name, "reviewer", specialty="Simulated by a script") for name in _SCRIPTS]
    now, chance = timezone.now(), random.Random(0)
    about = {
        "guidelines": "These verdicts were **simulated** by a script. Nobody read the traces.",
        "due": (now + 2 * _SO_FAR).date(),
    }
    batch = create_batch(
        Plan(NAME, {"dataset": dataset}, scripts, 2, seed=1, options=about, order=Batch.Order.RANDOM)
    )
    for script in scripts:
        careless = script is scripts[1]
        for number, assignment in enumerate(batch.assignments.filter(reader=script).order_by("pk")):
            if number % 7 < 4:
                misses, rewords = careless and number % 2 == 0, number % (8 if careless else 11) == 0
                submission = Submission(
                    uuid.uuid4(),
                    0,
                    _verdicts(assignment.item.record, misses, rewords),
                    active_seconds=chance.uniform(20, 60 if careless else 120),
                    slices_seen=1 if careless and number % 4 == 0 else chance.randint(30, 200),
                )
                review = submit_review(assignment, script, submission)
                Review.objects.filter(pk=review.pk).update(submitted_at=now - chance.random() * _SO_FAR)


def _answer(row: dict[str, Any], mentions: list[dict[str, Any]], careless: bool) -> dict[str, Any]:
    """A row that only traces with a planted error state is wrong. The careless script denies no lesion."""
    planted = all(one["id"] in planted_errors() for one in mentions) and row["disagreements"]
    wrong = planted and not (careless and row["finding"] == "lung nodule")
    return {"finding": row["key"], "answer": NOT_THERE if wrong else CONFIRM}


@transaction.atomic
def seed_simulated_findings(dataset: str) -> None:
    if Batch.objects.filter(name=FINDINGS_NAME).exists():
        return
    scripts = list(User.objects.filter(username__in=_SCRIPTS, is_active=True).order_by("username"))
    if len(scripts) < len(_SCRIPTS):
        return
    about = {"guidelines": "These answers were **simulated** by a script. Nobody read the findings."}
    plan = Plan(FINDINGS_NAME, {"dataset": dataset}, scripts, 2, options=about, read=Batch.Read.FINDINGS_ONLY)
    batch = create_batch(plan)
    for script in scripts:
        while assignment := next_findings(script, batch.pk):
            listed, careless = list_of(assignment), script is scripts[1]
            answers = [_answer(row, listed.wordings["mentions"][row["key"]], careless) for row in listed.rows]
            submit_findings(assignment, FindingsSubmission(uuid.uuid4(), 0, answers))
