"""Generates traces from questions, answers and reports: writes several, scores them and keeps the best."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cortex_review.common.errors import MalformedRecord, UnreadableReply, UserError
from cortex_review.common.text import count, name_fault
from cortex_review.common.uploads import discard_upload, fetch_upload
from cortex_review.formats import cortex
from cortex_review.formats.prompts import DEFAULT, Prompts, guess_placeholders
from cortex_review.formats.question import parse_question
from cortex_review.formats.rubrics import Rules
from cortex_review.formats.stages import find_stages
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.language.checks.flags import CHECKS, Flag
from cortex_review.language.checks.per_scan import check_scan
from cortex_review.language.trace_reading import read_trace
from cortex_review.scoring.endpoint import model_name
from cortex_review.scoring.judges import new_score, store_scores
from cortex_review.scoring.llm_client import LlmClient, Query, spend_preview
from cortex_review.scoring.llm_judge import fields_of, scoring_query
from cortex_review.scoring.models import Judge, Reply, Rubric
from cortex_review.scoring.questions import Pair, read_pairs
from cortex_review.scoring.rubrics import DATA, find_rubric
from cortex_review.traces.importer import load_files
from cortex_review.traces.loader import check_format, formats_in
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import datasets, find_dataset

FIELDS = ("question", "history", "report", "reference_answer", "task_type", "id")
CANDIDATE_LIMIT = 10
_REPLY_TOKENS, _USUAL_TRACE_TOKENS, _TEMPERATURE, _GROUP = 3000, 900, 0.8, 50


def _prompts(texts: Mapping[str, str] | None, placeholders: Mapping[str, str] | None) -> Prompts:
    """The given prompts, or else the built-in one."""
    texts = texts or {DEFAULT: (DATA / "generation.md").read_text(encoding="utf-8")}
    guessed = guess_placeholders(texts.values(), (*FIELDS, "answer"))
    # Before there is a trace, the only answer is the given one.
    guessed = {mark: "reference_answer" if name == "answer" else name for mark, name in guessed.items()}
    prompts = Prompts(texts, guessed | dict(placeholders or {}))
    prompts.check(FIELDS)
    return prompts


def _staged(reply: str) -> str:
    text = reply.rpartition("</think>")[2]
    try:
        stages = find_stages(text)
    except MalformedRecord as fault:
        raise UnreadableReply(f"In the reply, {fault}.") from None
    return "\n".join(f"<{name}>\n{text[start:end]}\n</{name}>" for name, start, end in stages)


def _queries(pair: Pair, prompts: Prompts, candidates: int) -> list[Query]:
    question = parse_question(pair.asked)
    values = (question.text, question.history or "(none)", pair.report, pair.answer, pair.task_type, pair.id)
    prompt, version = prompts.filled(dict(zip(FIELDS, values, strict=True))), prompts.version(pair.task_type)
    return [
        Query(pair, prompt, version, _staged, _REPLY_TOKENS, _TEMPERATURE, number)
        for number in range(1, candidates + 1)
    ]


@dataclass
class _Candidate:
    number: int
    pair: Pair
    reply: Reply
    flags: list[Flag] = field(default_factory=list)
    scores: dict[str, float] | None = None
    scoring_reply: int | None = None

    def record(self) -> dict[str, Any]:
        pair, trace = self.pair, _staged(self.reply.text)
        return {
            "id": pair.id,
            "ct_rate_id": pair.source_id,
            "type": pair.task_type,
            "image": pair.image,
            "conversations": [{"from": "human", "value": pair.asked}, {"from": "gpt", "value": trace}],
        }

    def rank(self, rules: Rules) -> tuple[Any, ...]:
        """Lower is better. A candidate that could not be scored never beats one that passed."""
        doubt = sum(CHECKS[flag.check] for flag in self.flags)
        if not self.scores:
            return True, doubt, 1, self.number
        return not rules.passes(self.scores), doubt, rules.shortfall(self.scores), self.number


def _write_candidates(
    queries: list[Query], client: LlmClient, rules: Rules
) -> tuple[dict[Pair, list[_Candidate]], dict[Pair, str]]:
    """Each question's checked and scored candidates, and the last error of any question that had one."""
    by_pair, errors, scoring = defaultdict(list), {}, []
    for query, reply in client.answers(queries):
        pair = query.about
        if reply.error:
            errors[pair] = reply.error
            continue
        by_pair[pair].append(candidate := _Candidate(query.candidate, pair, reply))
        record = candidate.record()
        trace = cortex.read(json.dumps(record), cortex.outline(record, "").spans)
        candidate.flags = check_scan([read_trace(trace, pair.task_type)], pair.report)[0]
        if rules.wording.text_for(pair.task_type):
            fields = fields_of(trace, pair.task_type, pair.id, pair.report, pair.answer)
            scoring.append(scoring_query(candidate, rules, fields))
    for query, reply in client.answers(scoring):
        query.about.scores, query.about.scoring_reply = (
            None if reply.error else query.read(reply.text),
            reply.pk,
        )
    return by_pair, errors


def _provenance(best: _Candidate, candidates: list[_Candidate], rubric: Rubric) -> dict[str, Any]:
    return {
        "turn": best.pair.turn,
        "reference_answer": best.pair.answer,
        "model": best.reply.model,
        # Left out where it is unknown, or resuming would supersede traces made from the same replies.
        **({"returned_model": best.reply.returned_model} if best.reply.returned_model else {}),
        "prompt_version": best.reply.prompt_version,
        "rubric": str(rubric),
        "kept": best.number,
        "candidates": [
            {"number": one.number, "flags": [flag.check for flag in one.flags], "scores": one.scores}
            for one in sorted(candidates, key=lambda one: one.number)
        ],
    }


@dataclass
class Generation:
    """The options of a generation job. `name` is what messages call the file of questions at `path`."""

    path: str
    name: str
    dataset: str
    rubric: str
    model: str
    candidates: int
    token_limit: int
    limit: int | None = None
    reports: str = ""
    prompts: dict[str, str] | None = None
    placeholders: dict[str, str] | None = None
    concurrency: int | None = None
    upload: str = ""

    def read(self) -> tuple[Prompts, list[Pair], list[dict[str, str]], int]:
        """The prompts, the questions to send, the records set aside, and how many questions lack a prompt."""
        # The import would refuse these too, but only after the tokens were spent.
        if fault := name_fault(self.dataset):
            raise UserError(f"The dataset's name {fault}.")
        held = formats_in(datasets().filter(name=self.dataset.strip()).first())
        check_format(self.dataset, held, cortex.NAME, "A generated trace")
        prompts = _prompts(self.prompts, self.placeholders)
        path, reports = fetch_upload(self.upload, self.path), fetch_upload(self.upload, self.reports)
        pairs, set_aside = read_pairs(Path(path), self.name, Path(reports) if reports else None, self.limit)
        if not (usable := [pair for pair in pairs if prompts.text_for(pair.task_type)]):
            raise UserError(f"There is no generation prompt for questions of type {pairs[0].task_type}.")
        return prompts, usable, set_aside, len(pairs) - len(usable)

    def records(self) -> dict[tuple[str, str], int]:
        """The dataset's current records, by id and task type."""
        current = Record.objects.current().filter(dataset__name=self.dataset.strip())
        return {(own, kind): pk for pk, own, kind in current.values_list("pk", "source_id", "task_type")}


def preview_generation(job: Generation) -> dict[str, Any]:
    prompts, pairs, set_aside, unprompted = job.read()
    queries = [_queries(pair, prompts, 1)[0] for pair in pairs[:_GROUP]]
    # Each candidate is written, and then sent back with its report to be scored.
    fields = {"task_type": pairs[0].task_type, "report": pairs[0].report}
    scoring = len(find_rubric(job.rubric).rules.prompt_for(fields)) // 3
    preview = spend_preview(
        queries, len(pairs) * job.candidates, job.model, 2 * _USUAL_TRACE_TOKENS + scoring
    )
    notes = []
    if set_aside:
        first = "{place}: {cause}".format(**set_aside[0])
        notes.append(f"It leaves out {count(len(set_aside), 'record')}. The first is {first}.")
    if unprompted:
        notes.append(f"It leaves out {count(unprompted, 'question')} whose type has no prompt.")
    if replaced := len({(pair.id, pair.task_type) for pair in pairs}.intersection(job.records())):
        notes.append(
            f"{job.dataset} already has {replaced:,} of them. A trace is superseded if another candidate "
            "wins. Stored replies are used again, so it may take fewer tokens."
        )
    return preview | {"prompts": 2 * preview["prompts"], "notes": notes}


@task(BULK, clean_up=discard_upload)
def generate_traces(attempt: Attempt, **options: Any) -> dict[str, Any]:
    """Every reply is stored, so a job that was stopped goes on from there when it is run again."""
    job = Generation(**options)
    prompts, pairs, set_aside, _ = job.read()
    rubric, scores = find_rubric(job.rubric), {}
    client = LlmClient(attempt, model_name(job.model), job.token_limit, job.concurrency)
    client.log_start("generation_started", job.dataset, model=job.model)
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder) / "generated.jsonl").open("w", encoding="utf-8") as lines:
            for start in range(0, len(pairs), _GROUP):
                group = pairs[start : start + _GROUP]
                queries = [query for pair in group for query in _queries(pair, prompts, job.candidates)]
                written, errors = _write_candidates(queries, client, rubric.rules)
                for pair in group:
                    if pair not in written:
                        set_aside.append({"id": pair.id, "place": pair.image, "cause": errors[pair]})
                        continue
                    best = min(written[pair], key=lambda one: one.rank(rubric.rules))
                    origin = _provenance(best, written[pair], rubric) | {"source": Path(job.name).name}
                    print(json.dumps(best.record() | {"generation": origin}, ensure_ascii=False), file=lines)
                    scores[pair.id, pair.task_type] = best.scores, best.scoring_reply
                attempt.report(start / len(pairs))
        if not scores:
            raise UserError(f"No usable trace was written. {set_aside[-1]['cause']}")
        result = load_files(attempt, [file], job.dataset, plain_names=True)
    dataset = find_dataset(job.dataset.strip())
    judge = Judge.objects.get_or_create(dataset=dataset, rubric=rubric, model=job.model)[0]
    judged = {pk: scores[key] for key, pk in job.records().items() if key in scores}
    store_scores([new_score(judge, pk, values, reply) for pk, (values, reply) in judged.items() if reply])
    set_aside += [one | {"place": job.name} for one in result["set_aside"]]
    return result | {"set_aside": set_aside, "tokens": client.spent, "warnings": client.warnings()}
