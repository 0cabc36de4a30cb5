"""Verdicts on a run's answers that a judge gave elsewhere."""

from collections import defaultdict, deque
from pathlib import Path
from typing import Any

from cortex_review.accounts.audit import log_event
from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.common.text import count, name_fault, storable
from cortex_review.common.uploads import discard_upload, fetch_upload
from cortex_review.formats.outputs import Given, key_of
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.runs.judges import store_judgements
from cortex_review.runs.models import Run
from cortex_review.runs.output_import import SetAside, nothing_imported, rows_of
from cortex_review.runs.questions import Questions
from cortex_review.runs.selectors import find_run
from cortex_review.runs.tally import JURY

_RIGHT = dict.fromkeys(("true", "1", "1.0", "yes", "correct"), True)
_RIGHT |= dict.fromkeys(("false", "0", "0.0", "no", "incorrect"), False)


@task(BULK, clean_up=discard_upload)
def import_verdicts(
    attempt: Attempt, *, path: str, dataset: str, run: str, model: str, upload: str = ""
) -> dict[str, Any]:
    """A row that joins no output is set aside. The judge's earlier verdict on an output is replaced."""
    if cause := name_fault(model := model.strip()) or (
        model.lower() == JURY and "stands for the judges' majority"
    ):
        raise UserError(f"The judge's name {cause}.")
    found, file = find_run(dataset, run), storable(Path(path).name if upload else path)
    outputs, set_aside = _Outputs(found), SetAside()
    verdicts: dict[int, dict[str, Any]] = {}
    # Rows that name their scan go first, so that one that does not cannot take their output.
    for placed in (True, False):
        for place, given, entry in rows_of(
            Path(fetch_upload(upload, path)), file, set_aside if placed else []
        ):
            try:
                if bool(given.scan or given.id) == placed:
                    right = _RIGHT.get(str(entry.get("is_correct")).strip().lower())
                    if right is None:
                        raise MalformedRecord("'is_correct' is not true or false")
                    verdicts[outputs.take(given)] = {"right": {"answer": right}}
            except MalformedRecord as fault:
                set_aside.append({"id": given.id or given.scan, "place": place, "cause": str(fault)})
    if not verdicts:
        raise nothing_imported(file, set_aside)
    store_judgements(found.judges.get_or_create(name=model)[0], verdicts)
    log_event(attempt.job.created_by, "scores_imported", dataset, model=model, run=run, scores=len(verdicts))
    warning = f"In {count(outputs.differing, 'row')}, the prediction is not {run}'s. Is this the right run?"
    warnings = [warning] if outputs.differing > len(verdicts) / 10 else []
    return {"imported": len(verdicts), "set_aside": set_aside, "warnings": warnings}


class _Outputs:
    """Each is given out once: by id, else by scan and question, else by question, answer and prediction."""

    def __init__(self, run: Run) -> None:
        self.questions, self.differing = Questions(run.dataset), 0
        self.taken: set[int] = set()
        self.of_record: dict[int, tuple[int, str]] = {}
        self.by_key: dict[str, deque[int]] = defaultdict(deque)
        for pk, record, key in run.outputs.order_by("pk").values_list("pk", "record", "key"):
            self.of_record[record] = (pk, key)
            self.by_key[key].append(pk)

    def take(self, given: Given) -> int:
        # The run's own file may have had no reference answers.
        keys = [key_of(given.question, answer, given.text) for answer in (given.reference or "", "")]
        placed = [self.of_record[one] for one in self.questions.candidates(given) if one in self.of_record]
        if free := [(key not in keys, pk) for pk, key in placed if pk not in self.taken]:
            differs, output = min(free)
            self.differing += differs
        else:
            equal = next((self.by_key[key] for key in keys if key in self.by_key), None)
            while equal and equal[0] in self.taken:
                equal.popleft()
            if placed or not equal:
                again = placed or equal is not None
                raise MalformedRecord(
                    "an earlier row judges the same output" if again else "no output of the run matches it"
                )
            output = equal.popleft()
        self.taken.add(output)
        return output
