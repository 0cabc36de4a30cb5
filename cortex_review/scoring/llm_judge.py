"""Having a model score traces by a rubric."""

import hashlib
from collections.abc import Iterator, Mapping
from time import sleep
from typing import Any

import orjson
from django.db.models import Count

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.formats import cortex
from cortex_review.formats.rubrics import Rules
from cortex_review.formats.trace import Trace
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import Attempt, GiveWay, task
from cortex_review.scoring.endpoint import endpoint_host, model_name, tokens_in
from cortex_review.scoring.judges import scoring_jobs
from cortex_review.scoring.llm_client import Ask, Asker, usual_thinking
from cortex_review.scoring.models import Judge, Reply, Rubric, Score
from cortex_review.scoring.rubrics import OWN, find_rubric
from cortex_review.scoring.rule_checks import report_text
from cortex_review.stats.sampling import lot
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import find_dataset, select_records

REPLY_TOKENS = 1500
_USUAL_REPLY_TOKENS, _PREVIEWED, _CHUNK = 200, 50, 100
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


def scoring_ask(about: Any, rules: Rules, fields: Mapping[str, str]) -> Ask:
    return Ask(
        about,
        rules.prompt_for(fields),
        rules.wording.version(fields["task_type"]),
        rules.read_reply,
        REPLY_TOKENS,
    )


def _ask_about(record: Record, rules: Rules) -> Ask:
    made = orjson.loads(record.text).get("generation") if '"generation"' in record.text else None
    reference = str(made.get("reference_answer", "")) if isinstance(made, dict) else ""
    report = report_text(record.scan.report)
    return scoring_ask(
        record.pk, rules, fields_of(record.trace(), record.task_type, record.source_id, report, reference)
    )


def _unscored(criteria: Mapping[str, Any], rubric: Rubric, model: str) -> tuple[list[int], list[str]]:
    """Shuffled, so that a run that is cut short has scored a fair part. Also what is left out, and why."""
    rows = list(select_records(criteria).values_list("pk", "task_type", "source_id", "format"))
    suited = [row for row in rows if rubric.name != OWN or row[3] == cortex.NAME]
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
    return [pk for pk, *_ in usable if not tried.get(pk)], [
        f"It leaves out {count(number, 'trace')}, since {cause}."
        for cause, number in left_out.items()
        if number
    ]


def _records(ids: list[int]) -> Iterator[Record]:
    for start in range(0, len(ids), _CHUNK):
        chunk = ids[start : start + _CHUNK]
        yield from map(Record.objects.select_related("scan").in_bulk(chunk).__getitem__, chunk)


def spend_preview(asks: list[Ask], prompts: int, model: str, usual_reply: int) -> dict[str, Any]:
    """From some of the prompts. The suggested limit leaves room for long replies and thinking."""
    sent = prompts * tokens_in(sum(len(ask.prompt) for ask in asks) / max(1, len(asks)))
    tokens = sent + prompts * (usual_reply + usual_thinking(model))
    return {
        "endpoint": endpoint_host(),
        "model": model,
        "prompts": prompts,
        "tokens": tokens,
        "token_limit": int(1.5 * tokens) + 2 * max((ask.most_tokens for ask in asks), default=0),
        "example": asks[0].prompt if asks else "",
    }


def preview_scoring(
    criteria: Mapping[str, Any], rubric: str, model: str | None, limit: int | None
) -> dict[str, Any]:
    found, model = find_rubric(rubric), model_name(model)
    left, notes = _unscored(criteria, found, model)
    ids = left[:limit]
    records = list(_records(ids[:_PREVIEWED]))
    if len(ids) < len(left):
        notes.append(f"This scores {len(ids):,} of the {len(left):,} that are still to be scored.")
    if bare := sum(not record.scan.report for record in records):
        notes.append(
            f"About {bare / len(records):.0%} have no report, so the model can "
            "judge only whether they hold together."
        )
    asks = [_ask_about(record, found.rules) for record in records]
    return spend_preview(asks, len(ids), model, _USUAL_REPLY_TOKENS) | {"notes": notes}


def new_score(
    judge: Judge, record: int, values: Mapping[str, float] | None, reply: Reply | None = None
) -> Score:
    rules = judge.rubric.rules
    summary = (
        {"shortfall": rules.shortfall(values), "lowest": min(values.values()), "passes": rules.passes(values)}
        if values
        else {}
    )
    return Score(judge=judge, record_id=record, values=values, reply=reply, **summary)


def store_scores(scores: list[Score]) -> None:
    fields = ["values", "reply", "shortfall", "lowest", "passes"]
    Score.objects.bulk_create(
        scores, update_conflicts=True, unique_fields=["judge", "record"], update_fields=fields, batch_size=500
    )


def queue_scoring(by: User | None, **arguments: Any) -> Job:
    """A second request for the same work gets the first one's job, so that it is paid for once."""
    dataset = find_dataset(arguments["criteria"]["dataset"])
    work = arguments | {"criteria": arguments["criteria"] | {"dataset": dataset.pk}, "concurrency": None}
    digest = hashlib.sha256(orjson.dumps(work, option=orjson.OPT_SORT_KEYS)).hexdigest()
    title = f"Score {dataset.name} with {arguments['model']}"
    return score_traces.enqueue(title, by=by, key=f"score:{digest}", **arguments)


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
    # By record, whether it got a score before this job last gave way.
    outcomes = {record: lowest is not None for record, lowest in own.values_list("record", "lowest")}
    ids = [pk for pk in _unscored(criteria, found, model)[0] if pk not in outcomes]
    ids = ids[: limit and max(0, limit - len(outcomes))]
    asker, total = Asker(attempt, model, token_limit, concurrency), len(outcomes) + len(ids)
    if not attempt.job.replies.exists():
        log_event(
            attempt.job.created_by,
            "scoring_started",
            dataset.name,
            model=model,
            rubric=str(found),
            endpoint=endpoint_host(),
        )

    def asks() -> Iterator[Ask]:
        for record in _records(ids):
            if attempt.job.queue and ahead.exists():
                raise GiveWay
            yield _ask_about(record, found.rules)

    judge = None
    for ask, reply in asker.answers(asks()):
        # Not before there is a reply, so that a mistyped model leaves nothing behind.
        judge = judge or Judge.objects.get_or_create(dataset=dataset, rubric=found, model=model)[0]
        store_scores([new_score(judge, ask.about, None if reply.error else ask.read(reply.text), reply)])
        outcomes[ask.about] = not reply.error
        attempt.report(len(outcomes) / total)
    scored = sum(outcomes.values())
    if outcomes and not scored:
        raise UserError(f"No trace got a score. {own.values_list('reply__error', flat=True).last()}")
    return {"scored": scored, "errors": total - scored, "tokens": asker.spent, "warnings": asker.warnings()}


def judges_of(dataset: Dataset) -> list[Any]:
    """The first has scored the most, superseded traces included, and is the one that orders and narrows."""
    judges = dataset.judges.select_related("rubric").annotate(scored=Count("scores__lowest"))
    return sorted(judges, key=lambda judge: (-judge.scored, -judge.pk))
