"""A batch in which readers compare several runs' outputs without knowing whose they are.

Each output is copied into a record of its own, with an id that says nothing of its run. The copies are
stored as superseded, which keeps them out of everything that counts or lists the dataset's traces.
"""

import json
from collections.abc import Iterator, Sequence

from cortex_review.accounts.models import User
from cortex_review.batches.allocation import Examination
from cortex_review.batches.incomplete import writing
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.plan import Plan
from cortex_review.batches.sampling import Candidate
from cortex_review.common.errors import UserError
from cortex_review.formats import cortex
from cortex_review.formats.outputs import as_trace, stages_in
from cortex_review.stats.sampling import lot
from cortex_review.traces.models import Record
from cortex_review.traces.record_files import digest_of

OUTPUT_LIMIT = 20_000
_CHUNK = 200


def check_size(plan: Plan, examinations: Sequence[Examination]) -> None:
    if (outputs := len(plan.outputs) * sum(len(one.traces) for one in examinations)) > OUTPUT_LIMIT:
        raise UserError(
            f"That would compare {outputs:,} outputs. The limit is {OUTPUT_LIMIT:,}, so draw a sample."
        )


def fill_comparison(batch: Batch, plan: Plan, examinations: Sequence[Examination]) -> int:
    """Ids rise in an order that the seed decides, so that no id tells a reader which run an output is of."""
    work = [(one, examination.readers) for examination in examinations for one in examination.traces]
    for start in range(0, len(work), _CHUNK):
        chunk = work[start : start + _CHUNK]
        questions = Record.objects.select_related("scan").in_bulk([one.record for one, _ in chunk])
        texts = {name: fetch(list(questions.values())) for name, fetch in plan.outputs.items()}
        items = [
            Item(
                batch=batch,
                record=_copy(batch, questions[one.record], name, texts[name][one.record]),
                scan_id=one.scan,
                readers=len(readers),
                stratum=one.stratum,
                probability=one.probability,
                question_id=one.record,
                entrant=name,
            )
            for one, readers in chunk
            for name in sorted(texts, key=lambda name: one.lot(batch.seed, "copy", name))
        ]
        with writing(batch):
            Record.objects.bulk_create([item.record for item in items])
            Item.objects.bulk_create(items)
            Assignment.objects.bulk_create(_assignments(batch, chunk, items, len(texts)))
    return len(work) * len(plan.outputs)


def _copy(batch: Batch, question: Record, entrant: str, output: str) -> Record:
    """Only the stages are kept, since a model's way with its tags would give it away."""
    source_id = lot(batch.seed, str(batch.pk), question.task_type, question.source_id, entrant).hex()[:12]
    asked = cortex.first_exchange(json.loads(question.text))[0]
    copy = as_trace(source_id, question.task_type, question.scan.name, asked, stages_in(output)[0])
    return Record(
        dataset_id=question.dataset_id,
        origin_id=question.origin_id,
        task_type=question.task_type,
        source_id=source_id,
        scan_id=question.scan_id,
        superseded=True,
        digest=digest_of(copy),
        question=question.question,
        spans=cortex.outline(copy, "").spans,
        text=json.dumps(copy),
    )


def _assignments(
    batch: Batch, work: Sequence[tuple[Candidate, list[User]]], items: Sequence[Item], each: int
) -> Iterator[Assignment]:
    """A reader is served a question's outputs in the order of these rows, and knows them as A, B and C."""
    for at, (question, readers) in enumerate(work):
        for slot, reader in enumerate(readers):
            whose = f"slot {slot}" if batch.pool else reader.username
            own = {
                question.lot(batch.seed, "order", whose, item.entrant or ""): item
                for item in items[at * each : (at + 1) * each]
            }
            for _, item in sorted(own.items()):
                yield Assignment(
                    item=item,
                    batch=batch,
                    scan_id=item.scan_id,
                    slot=slot,
                    reader=None if batch.pool else reader,
                )
