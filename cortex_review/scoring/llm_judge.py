"""Has a language model score traces by a rubric."""

from collections.abc import Iterator, Mapping
from time import sleep
from typing import Any

import orjson

from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.formats import cortex
from cortex_review.formats.rubrics import Rules
from cortex_review.formats.trace import Trace
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import Attempt, GiveWay, task
from cortex_review.scoring.endpoint import model_name
from cortex_review.scoring.judges import new_score, scoring_jobs, store_scores
from cortex_review.scoring.llm_client import LlmClient, Query, spend_preview
from cortex_review.scoring.models import Judge, Rubric, Score
from cortex_review.scoring.rubrics import BUILT_IN, find_rubric
from cortex_review.scoring.rule_checks import report_text
from cortex_review.stats.sampling import lot
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import find_dataset, select_records

REPLY_TOKENS = 1500
USUAL_REPLY_TOKENS, PREVIEWED, _CHUNK = 200, 50, 100
_NOT_GIVEN = "(none)"


def fields_of(
    trace: Trace, task_type: str, source_id: str, report: str, reference: str = ""
) -> dict[str, str]:
    """What a scoring prompt's placeholders can stand for. Later turns are part of `trace`."""
    turns = []
    for turn, question in enumerate(trace.questions):
        stages = [
            f"<{stage.key}>\n{stage.text}\n</{stage.key}>" for stage in trace.stages if stage.turn == turn
        ]
        turns += [f"Follow-up question: {question.text}", *stages] if turn else stages
    return {
        **{stage.key: stage.text for stage in trace.stages},
        "question": trace.questions[0].text,
        "history": trace.questions[0].history or _NOT_GIVEN,
        "report": report or _NOT_GIVEN,
        "reference_answer": reference or _NOT_GIVEN,
        "trace": "\n".join(turns),
        "task_type": task_type,
        "id": source_id,
    }


def scoring_query(about: Any, rules: Rules, fields: Mapping[str, str]) -> Query:
    version = rules.wording.version(fields["task_type"])
    return Query(about, rules.prompt_for(fields), version, rules.read_reply, REPLY_TOKENS)


def _query_for(record: Record, rules: Rules) -> Query:
    made = orjson.loads(record.text).get("generation") if '"generation"' in record.text else None
    reference = str(made.get("reference_answer", "")) if isinstance(made, dict) else ""
    report = report_text(record.scan.report)
    fields = fields_of(record.trace(), record.task_type, record.source_id, report, reference)
    return scoring_query(record.pk, rules, fields)


def _unscored(criteria: Mapping[str, Any], rubric: Rubric, model: str) -> tuple[list[int], list[str]]:
    """The ids to score, shuffled so that a stopped job has a fair sample, and notes on those left out."""
    rows = list(select_records(criteria).values_list("pk", "task_type", "source_id", "format"))
    suited = [row for row in rows if rubric.name != BUILT_IN or row[3] == cortex.NAME]
    usable = [row for row in suited if rubric.rules.wording.text_for(row[1])]
    left_out = {
        "this rubric is for CORTEX's chest CT traces": len(rows) - len(suited),
        "the rubric has no prompt for that task type": len(suited) - len(usable),
    }
    scores = Score.objects.filter(judge__rubric=rubric, judge__model=model)
    tried = {
        record: lowest is not None and not warning
        for record, lowest, warning in scores.values_list("record", "lowest", "reply__warning")
    }
    # Those that failed before go last, since they may well fail again.
    usable.sort(key=lambda row: (row[0] in tried, lot(0, *row[1:3], "score")))
    notes = [f"It leaves out {count(n, 'trace')}, since {cause}." for cause, n in left_out.items() if n]
    return [pk for pk, *_ in usable if not tried.get(pk)], notes


def _records(ids: list[int]) -> Iterator[Record]:
    for start in range(0, len(ids), _CHUNK):
        chunk = ids[start : start + _CHUNK]
        yield from map(Record.objects.select_related("scan").in_bulk(chunk).__getitem__, chunk)


def with_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """Fixes the model and the rubric's version now, so that the job uses what was previewed."""
    return given | {"model": model_name(given["model"]), "rubric": str(find_rubric(given["rubric"]))}


def preview_scoring(
    criteria: Mapping[str, Any], rubric: str, model: str | None, limit: int | None
) -> dict[str, Any]:
    found, model = find_rubric(rubric), model_name(model)
    left, notes = _unscored(criteria, found, model)
    ids = left[:limit]
    records = list(_records(ids[:PREVIEWED]))
    if len(ids) < len(left):
        notes.append(f"This scores {len(ids):,} of the {len(left):,} that are still to be scored.")
    if bare := sum(not record.scan.report for record in records):
        share = f"{bare / len(records):.0%}"
        notes.append(f"About {share} have no report, so the model can judge only their internal consistency.")
    queries = [_query_for(record, found.rules) for record in records]
    return spend_preview(queries, len(ids), model, USUAL_REPLY_TOKENS) | {"notes": notes}


@task(BULK)
def score_traces(
    attempt: Attempt,
    *,
    criteria: dict[str, Any],
    rubric: str,
    model: str,
    token_limit: int,
    limit: int | None = None,
    concurrency: int | None = None,
) -> dict[str, Any]:
    found, dataset = find_rubric(rubric), find_dataset(criteria["dataset"])
    model = model_name(model)
    # Two workers at once would both pay for the traces that neither has scored yet.
    ahead = scoring_jobs(dataset, rubric, model).filter(status=Job.Status.RUNNING, pk__lt=attempt.job.pk)
    while attempt.job.queue and ahead.exists():
        attempt.give_way()
        sleep(1)
    own = Score.objects.filter(judge__dataset=dataset, reply__job=attempt.job)
    # Whether each record got a score, starting with those done before this job last gave way.
    outcomes = {record: lowest is not None for record, lowest in own.values_list("record", "lowest")}
    ids = [pk for pk in _unscored(criteria, found, model)[0] if pk not in outcomes]
    ids = ids[: limit and max(0, limit - len(outcomes))]
    client, total = LlmClient(attempt, model, token_limit, concurrency), len(outcomes) + len(ids)
    client.log_start("scoring_started", dataset.name, model=model, rubric=str(found))

    def queries() -> Iterator[Query]:
        for record in _records(ids):
            if attempt.job.queue and ahead.exists():
                raise GiveWay
            yield _query_for(record, found.rules)

    judge = None
    for query, reply in client.answers(queries()):
        # The judge is created at the first reply, so that a mistyped model leaves nothing behind.
        judge = judge or Judge.objects.get_or_create(dataset=dataset, rubric=found, model=model)[0]
        store_scores(
            [new_score(judge, query.about, None if reply.error else query.read(reply.text), reply.pk)]
        )
        outcomes[query.about] = not reply.error
        attempt.report(len(outcomes) / total)
    scored = sum(outcomes.values())
    if outcomes and not scored:
        raise UserError(f"No trace got a score. {own.values_list('reply__error', flat=True).last()}")
    return {"scored": scored, "errors": total - scored, "tokens": client.spent, "warnings": client.warnings()}
