"""Sends many prompts to the model: a few at once, within a token limit, and never the same one twice."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Avg, Q, Sum

from cortex_review.accounts.audit import log_event
from cortex_review.common.errors import UnreadableReply, UserError
from cortex_review.common.text import count
from cortex_review.jobs.tasks import Attempt, GiveWay
from cortex_review.scoring.endpoint import THINKING_TOKENS, Answer, Endpoint, endpoint_host, tokens_in
from cortex_review.scoring.models import Reply

FAILURES_IN_A_ROW = 10
_STORED = ("text", "warning", "returned_model", "tokens", "thinking_tokens")


@dataclass(frozen=True)
class Query:
    """`read` parses a reply or raises UnreadableReply. `candidate` tells identical prompts apart."""

    about: Any
    prompt: str
    prompt_version: str
    read: Callable[[str], Any]
    reply_tokens: int
    temperature: float = 0
    candidate: int = 0


def spend_preview(queries: list[Query], prompts: int, model: str, usual_reply: int) -> dict[str, Any]:
    """Estimates the cost from a few prompts. The limit leaves room for long replies and thinking."""
    latest = Reply.objects.filter(model=model, error="").order_by("-pk")[:200]
    thinking = int(latest.aggregate(n=Avg("thinking_tokens"))["n"] or 0)
    lengths = [len(query.prompt) for query in queries]
    tokens = prompts * (tokens_in(sum(lengths) / max(1, len(queries))) + usual_reply + thinking)
    longest = tokens_in(max(lengths)) + (settings.MODEL_REPLY_TOKENS or THINKING_TOKENS) if queries else 0
    return {
        "endpoint": endpoint_host(),
        "model": model,
        "prompts": prompts,
        "tokens": tokens,
        "token_limit": int(1.5 * tokens) + 2 * longest,
        "example": queries[0].prompt if queries else "",
    }


def _temperature(query: Query) -> float:
    # The operator's 0.0 and our 0 would make different keys.
    chosen = settings.MODEL_TEMPERATURE
    return query.temperature if chosen in (None, query.temperature) else chosen


class LlmClient:
    def __init__(self, attempt: Attempt, model: str, token_limit: int, concurrency: int | None) -> None:
        self.attempt, self.endpoint, self.limit = attempt, Endpoint(model), token_limit
        self.width = min(concurrency or settings.MODEL_CONCURRENCY, settings.MODEL_CONCURRENCY)
        self.spent: int = attempt.job.replies.aggregate(n=Sum("tokens"))["n"] or 0
        self.failures = 0
        self.pending: dict[Future[Answer], Query] = {}
        self.again: list[Query] = []
        self.has_worked = Reply.objects.filter(model=model, error="").exists()

    def answers(self, queries: Iterable[Query]) -> Iterator[tuple[Query, Reply]]:
        """Yields replies in any order. If it has to stop, it first stores and yields those in flight."""
        stop: BaseException | None = None
        fresh = iter(queries)
        with ThreadPoolExecutor(self.width) as threads:
            try:
                while (query := self.again.pop() if self.again else next(fresh, None)) or self.pending:
                    if query is None:
                        yield from self._collect()
                    elif earlier := self._stored_reply(query):
                        yield query, earlier
                    else:
                        while self.pending and not self._has_room(query):
                            yield from self._collect()
                        self._check(query)
                        parameters = self.endpoint.parameters(query.reply_tokens, _temperature(query))
                        self.pending[threads.submit(self.endpoint.ask, query.prompt, parameters)] = query
            except (UserError, GiveWay, KeyboardInterrupt) as fault:
                stop = fault
            while self.pending:
                try:
                    yield from self._collect()
                except UserError as fault:
                    stop = stop or fault
        if stop:
            raise stop

    def log_start(self, event: str, dataset: str, **details: str) -> None:
        """Records in the audit log where the text is being sent, once for each job."""
        if not (job := self.attempt.job).replies.exists():
            log_event(job.created_by, event, dataset, **details, endpoint=endpoint_host())

    def warnings(self) -> list[str]:
        if not (cut := self.attempt.job.replies.exclude(warning="").count()):
            return []
        return [
            f"The server seems to have cut {count(cut, 'prompt')} short, so the model did not read it all. "
            "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), and run this again."
        ]

    def _key(self, query: Query) -> str:
        """Stored replies are found by this key, so it must not change unless a setting does."""
        effort = [settings.MODEL_REASONING_EFFORT] if settings.MODEL_REASONING_EFFORT else []
        said = json.dumps([self.endpoint.model, query.prompt, _temperature(query), query.candidate, *effort])
        return hashlib.sha256(said.encode()).hexdigest()[:32]

    def _stored_reply(self, query: Query) -> Reply | None:
        """A reply with an error or a warning is reused only within its own job. A later job asks again."""
        reusable = Q(error="", warning="") | Q(job=self.attempt.job)
        return Reply.objects.filter(reusable, key=self._key(query)).order_by("error").first()

    def _has_room(self, query: Query) -> bool:
        queries = (query, *self.pending.values())
        most = (tokens_in(len(one.prompt)) + self.endpoint.budget(one.reply_tokens) for one in queries)
        return len(self.pending) < self.width and self.spent + sum(most) <= self.limit

    def _check(self, query: Query) -> None:
        if not self._has_room(query):
            raise UserError(
                f"It stopped at its limit of {count(self.limit, 'token')}, having used {self.spent:,}, "
                f"since the next reply could take {self.endpoint.budget(query.reply_tokens):,}. "
                "What was done is kept: run it again to go on."
            )
        if self.failures >= FAILURES_IN_A_ROW:
            last = self.attempt.job.replies.exclude(error="").latest("pk").error
            raise UserError(
                f"It stopped after {self.failures} failures in a row. {last} Run it again to go on."
            )
        self.attempt.give_way()

    def _collect(self) -> Iterator[tuple[Query, Reply]]:
        for future in wait(self.pending, return_when=FIRST_COMPLETED).done:
            query = self.pending.pop(future)
            answer = future.result()
            if answer.unsupported:
                self.endpoint.unsupported.add(answer.unsupported)
                self.again.append(query)
                continue
            error = answer.error
            try:
                error or query.read(answer.text)
            except UnreadableReply as fault:
                error = str(fault)
            self.spent += answer.tokens
            self.has_worked |= not answer.transient
            # Once the model has answered, a refusal concerns only that prompt, and must not stop the job.
            if not (answer.refused and self.has_worked):
                self.failures = self.failures + 1 if answer.transient else 0
            reply = self.attempt.job.replies.create(
                key=self._key(query),
                model=self.endpoint.model,
                prompt_version=query.prompt_version,
                error=error,
                **{name: getattr(answer, name) for name in _STORED},
            )
            yield query, reply
