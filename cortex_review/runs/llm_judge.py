"""Has a language model score a run's outputs against their reference traces, by a rubric."""

from collections.abc import Iterator, Mapping
from typing import Any

from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.formats import cortex
from cortex_review.formats.outputs import stages_in
from cortex_review.formats.question import parse_question
from cortex_review.formats.rubrics import Rules
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.runs.judges import store_judgements
from cortex_review.runs.metrics.reading import trace_of_output
from cortex_review.runs.models import Judgement, Output
from cortex_review.runs.questions import parsed
from cortex_review.runs.selectors import find_run
from cortex_review.scoring.endpoint import model_name
from cortex_review.scoring.llm_client import LlmClient, Query, spend_preview
from cortex_review.scoring.llm_judge import PREVIEWED, USUAL_REPLY_TOKENS, fields_of, scoring_query
from cortex_review.scoring.models import Rubric
from cortex_review.scoring.rubrics import find_rubric
from cortex_review.stats.sampling import lot
from cortex_review.traces.selectors import select_records

_CHUNK = 100


def _unscored(criteria: Mapping[str, Any], run: str, rubric: Rubric, model: str) -> list[int]:
    """Shuffled by question, so that a limit takes a fair sample, and the same questions from every run."""
    scored = Judgement.objects.filter(judge__name=f"{model} with {rubric}").values("output")
    outputs = find_run(criteria["dataset"], run).outputs.filter(record__in=select_records(criteria))
    rows = outputs.exclude(pk__in=scored).values_list("pk", "record__task_type", "record__source_id", "text")
    usable = [
        (lot(0, task_type, source_id, "score"), pk)
        for pk, task_type, source_id, text in rows.iterator()
        if rubric.rules.wording.text_for(task_type) and stages_in(text)[0]
    ]
    return [pk for _, pk in sorted(usable)]


def _queries(ids: list[int], rules: Rules) -> Iterator[Query]:
    for start in range(0, len(ids), _CHUNK):
        chunk = ids[start : start + _CHUNK]
        for output in map(Output.objects.select_related("record").in_bulk(chunk).__getitem__, chunk):
            record, stages = output.record, stages_in(output.text)[0]
            asked, reply = cortex.first_exchange(parsed(record.text))
            reference = stages_in(reply)[0]
            truth = "\n".join(reference[name] for name in ("observation", "answer") if name in reference)
            trace = trace_of_output(
                parse_question(asked), {name: stages.get(name, "") for name in STAGE_NAMES}
            )
            fields = fields_of(trace, record.task_type, record.source_id, truth, reference.get("answer", ""))
            yield scoring_query((output.pk, tuple(stages)), rules, fields)


def preview_run_scoring(
    criteria: Mapping[str, Any], run: str, rubric: str, model: str, limit: int | None
) -> dict[str, Any]:
    found = find_rubric(rubric)
    left = _unscored(criteria, run, found, model)
    ids = left[:limit]
    notes = ["The reference's observation and answer stand in for the report."]
    notes += [f"This scores {len(ids):,} of the {count(len(left), 'output')} left."] * (len(ids) < len(left))
    queries = list(_queries(ids[:PREVIEWED], found.rules))
    return spend_preview(queries, len(ids), model, USUAL_REPLY_TOKENS) | {"notes": notes}


@task(BULK)
def judge_run(
    attempt: Attempt,
    *,
    criteria: dict[str, Any],
    run: str,
    rubric: str,
    model: str,
    token_limit: int,
    limit: int | None = None,
    concurrency: int | None = None,
) -> dict[str, Any]:
    found, model, judged = find_rubric(rubric), model_name(model), find_run(criteria["dataset"], run)
    ids = _unscored(criteria, run, found, model)[:limit]
    client, scored, error = LlmClient(attempt, model, token_limit, concurrency), 0, ""
    client.log_start("scoring_started", criteria["dataset"], model=model, rubric=str(found), run=run)
    for done, (query, reply) in enumerate(client.answers(_queries(ids, found.rules)), 1):
        attempt.report(done / len(ids))
        if reply.error:
            error = reply.error
            continue
        (output, stages), scores = query.about, query.read(reply.text)
        judge = judged.judges.get_or_create(name=f"{model} with {found}")[0]
        right = _right(found.rules, scores, stages)
        store_judgements(judge, {output: {"right": right, "scores": scores, "reply_id": reply.pk}})
        scored += 1
    if ids and not scored:
        raise UserError(f"No output got a score. {error}")
    return {
        "scored": scored,
        "errors": len(ids) - scored,
        "tokens": client.spent,
        "warnings": client.warnings(),
    }


def _right(rules: Rules, scores: Mapping[str, float], stages: tuple[str, ...]) -> dict[str, bool]:
    """A stage is right if it is there and passes its criteria. An answer with none must pass them all."""
    right = {"answer": rules.passes(scores) and "answer" in stages}
    for stage in STAGE_NAMES:
        if own := [one for one in rules.criteria if one.stage == stage]:
            right[stage] = stage in stages and all(scores[one.key] >= one.threshold for one in own)
    return right
