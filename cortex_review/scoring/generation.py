"""Turning questions, answers and reports into four-stage traces: write several, check, score, keep
the best.
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cortex_review.accounts.audit import log_event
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
from cortex_review.scoring.endpoint import endpoint_host, model_name
from cortex_review.scoring.llm_client import Ask, Asker
from cortex_review.scoring.llm_judge import fields_of, new_score, scoring_ask, spend_preview, store_scores
from cortex_review.scoring.models import Judge, Reply, Rubric
from cortex_review.scoring.questions import Pair, read_pairs
from cortex_review.scoring.rubrics import DATA, find_rubric
from cortex_review.scoring.rule_checks import queue_check
from cortex_review.traces.importer import load_files
from cortex_review.traces.loader import check_format, formats_in
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import datasets, find_dataset

FIELDS = ("question", "history", "report", "reference_answer", "task_type", "id")
CANDIDATE_LIMIT = 10
_REPLY_TOKENS, _USUAL_TRACE_TOKENS, _TEMPERATURE, _GROUP = 3000, 900, 0.8, 50


def generation_prompts(texts: Mapping[str, str] | None, placeholders: Mapping[str, str] | None) -> Prompts:
    """Ours, unless others are given."""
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


def _asks(pair: Pair, prompts: Prompts, candidates: int) -> list[Ask]:
    question = parse_question(pair.asked)
    values = (question.text, question.history or "(none)", pair.report, pair.answer, pair.task_type, pair.id)
    prompt, version = prompts.filled(dict(zip(FIELDS, values, strict=True))), prompts.version(pair.task_type)
    return [
        Ask(pair, prompt, version, _staged, _REPLY_TOKENS, _TEMPERATURE, number)
        for number in range(1, candidates + 1)
    ]


@dataclass
class _Candidate:
    ask: Ask
    reply: Reply
    flags: list[Flag] = field(default_factory=list)
    scores: dict[str, float] | None = None
    judged: Reply | None = None

    def record(self) -> dict[str, Any]:
        pair: Pair = self.ask.about
        messages = [
            {"from": "human", "value": pair.asked},
            {"from": "gpt", "value": _staged(self.reply.text)},
        ]
        return {
            "id": pair.id,
            "ct_rate_id": pair.source_id,
            "type": pair.task_type,
            "image": pair.image,
            "conversations": messages,
        }

    def rank(self, rules: Rules) -> tuple[Any, ...]:
        """Lower is better. One that could not be scored never beats one that passed."""
        doubt = sum(CHECKS[flag.check] for flag in self.flags)
        passes, shortfall = (
            (rules.passes(self.scores), rules.shortfall(self.scores)) if self.scores else (False, 1)
        )
        return not passes, doubt, shortfall, self.ask.attempt


def _best_of(
    pairs: list[Pair],
    asker: Asker,
    prompts: Prompts,
    rubric: Rubric,
    number: int,
    failed: list[dict[str, str]],
) -> list[tuple[dict[str, Any], _Candidate]]:
    by_pair, errors, scoring = defaultdict(list), {}, []
    for ask, reply in asker.answers(ask for pair in pairs for ask in _asks(pair, prompts, number)):
        pair = ask.about
        if reply.error:
            errors[pair] = reply.error
            continue
        by_pair[pair].append(candidate := _Candidate(ask, reply))
        record = candidate.record()
        trace = cortex.read(json.dumps(record), cortex.outline(record, "").spans)
        candidate.flags = check_scan([trace], pair.report)[0]
        if rubric.rules.wording.text_for(pair.task_type):
            scoring.append(
                scoring_ask(
                    candidate,
                    rubric.rules,
                    fields_of(trace, pair.task_type, pair.id, pair.report, pair.answer),
                )
            )
    for ask, reply in asker.answers(scoring):
        ask.about.scores, ask.about.judged = None if reply.error else ask.read(reply.text), reply
    failed += [
        {"id": pair.id, "place": pair.image, "cause": errors[pair]} for pair in pairs if pair not in by_pair
    ]
    kept = []
    for pair in (pair for pair in pairs if pair in by_pair):
        best = min(by_pair[pair], key=lambda one: one.rank(rubric.rules))
        origin = {
            "turn": pair.turn,
            "reference_answer": pair.answer,
            "model": best.reply.model,
            # Left out where it is unknown, or resuming would supersede traces made from the same replies.
            **({"returned_model": best.reply.returned_model} if best.reply.returned_model else {}),
            "prompt_version": best.reply.prompt_version,
            "rubric": str(rubric),
            "kept": best.ask.attempt,
            "candidates": [
                {"number": one.ask.attempt, "flags": [flag.check for flag in one.flags], "scores": one.scores}
                for one in sorted(by_pair[pair], key=lambda one: one.ask.attempt)
            ],
        }
        kept.append((best.record() | {"generation": origin}, best))
    return kept


def _usable(pairs: list[Pair], prompts: Prompts) -> list[Pair]:
    if found := [pair for pair in pairs if prompts.text_for(pair.task_type)]:
        return found
    raise UserError(f"There is no generation prompt for questions of type {pairs[0].task_type}.")


def preview_generation(
    *,
    path: str,
    name: str,
    dataset: str,
    rubric: str,
    model: str | None,
    candidates: int,
    limit: int | None,
    reports: str = "",
    prompts: dict[str, str] | None = None,
    placeholders: dict[str, str] | None = None,
) -> dict[str, Any]:
    if fault := name_fault(dataset):
        raise UserError(f"The dataset's name {fault}.")
    _check_dataset(dataset)
    wording, model, rules = (
        generation_prompts(prompts, placeholders),
        model_name(model),
        find_rubric(rubric).rules,
    )
    pairs, set_aside = read_pairs(Path(path), name, Path(reports) if reports else None, limit)
    usable = _usable(pairs, wording)
    asks = [_asks(pair, wording, 1)[0] for pair in usable[:_GROUP]]
    # Each candidate is written, and then sent back with its report to be scored.
    scoring = len(rules.prompt_for({"task_type": usable[0].task_type, "report": usable[0].report})) // 3
    seen = spend_preview(asks, len(usable) * candidates, model, 2 * _USUAL_TRACE_TOKENS + scoring)
    notes = []
    if set_aside:
        first = "{place}: {cause}".format(**set_aside[0])
        notes.append(f"It leaves out {count(len(set_aside), 'record')}. The first is {first}.")
    if unprompted := len(pairs) - len(usable):
        notes.append(f"It leaves out {count(unprompted, 'question')} whose type has no prompt.")
    made = (
        Record.objects.current().filter(dataset__name=dataset.strip()).values_list("source_id", "task_type")
    )
    if replaced := len({(pair.id, pair.task_type) for pair in usable}.intersection(made)):
        notes.append(
            f"{dataset} already has {replaced:,} of them. A trace is superseded if another candidate wins. "
            "Stored replies are used again, so it may take fewer tokens."
        )
    return seen | {"prompts": 2 * seen["prompts"], "notes": notes}


def _check_dataset(name: str) -> None:
    """Before any token is spent on traces that it would refuse."""
    held = formats_in(datasets().filter(name=name.strip()).first())
    check_format(name, held, cortex.NAME, "A generated trace")


@task(BULK, clean_up=discard_upload)
def generate_traces(
    attempt: Attempt,
    *,
    path: str,
    name: str,
    dataset: str,
    rubric: str,
    model: str,
    candidates: int,
    token_limit: int,
    limit: int | None = None,
    reports: str = "",
    prompts: dict[str, str] | None = None,
    placeholders: dict[str, str] | None = None,
    concurrency: int | None = None,
    upload: str = "",
) -> dict[str, Any]:
    """Every reply is stored, so a run that is stopped goes on from there when it is run again."""
    _check_dataset(dataset)
    path, reports = fetch_upload(upload, path), fetch_upload(upload, reports)
    wording, found = generation_prompts(prompts, placeholders), find_rubric(rubric)
    pairs, set_aside = read_pairs(Path(path), name, Path(reports) if reports else None, limit)
    pairs, asker = _usable(pairs, wording), Asker(attempt, model_name(model), token_limit, concurrency)
    if not attempt.job.replies.exists():
        log_event(
            attempt.job.created_by, "generation_started", dataset, model=model, endpoint=endpoint_host()
        )
    scores = {}
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder) / "generated.jsonl").open("w", encoding="utf-8") as lines:
            for start in range(0, len(pairs), _GROUP):
                for record, best in _best_of(
                    pairs[start : start + _GROUP], asker, wording, found, candidates, set_aside
                ):
                    record["generation"]["source"] = Path(name).name
                    lines.write(json.dumps(record, ensure_ascii=False) + "\n")
                    scores[record["id"], record["type"]] = best.scores, best.judged and best.judged.pk
                attempt.report(start / len(pairs))
        if not scores:
            raise UserError(f"No usable trace was written. {set_aside[-1]['cause']}")
        result = load_files(attempt, [file], dataset, plain_names=True)
    _keep_scores(scores, dataset, found, model)
    queue_check(dataset.strip(), attempt.job.created_by)
    return result | {
        "set_aside": set_aside + [one | {"place": name} for one in result["set_aside"]],
        "tokens": asker.spent,
        "warnings": asker.warnings(),
    }


def _keep_scores(
    scores: Mapping[tuple[str, str], tuple[Any, Any]], dataset: str, rubric: Rubric, model: str
) -> None:
    judge = Judge.objects.get_or_create(dataset=find_dataset(dataset.strip()), rubric=rubric, model=model)[0]
    records = (
        Record.objects.current().filter(dataset=judge.dataset_id).values_list("pk", "source_id", "task_type")
    )
    found = [(pk, *scores[source_id, kind]) for pk, source_id, kind in records if (source_id, kind) in scores]
    store_scores([new_score(judge, pk, values, Reply(pk=reply)) for pk, values, reply in found if reply])
