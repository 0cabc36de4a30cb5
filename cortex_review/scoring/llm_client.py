"""Putting many prompts to the model: a few at once, within a limit of tokens, and never one twice."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Avg, Q, Sum

from cortex_review.common.errors import UnreadableReply, UserError
from cortex_review.common.text import count
from cortex_review.jobs.tasks import Attempt, GiveWay
from cortex_review.scoring.endpoint import THINKING_TOKENS, Answer, Endpoint, tokens_in
from cortex_review.scoring.models import Reply

FAILURES_IN_A_ROW = 10


@dataclass(frozen=True)
class Ask:
    """`read` makes sense of a reply or raises UnreadableReply. `attempt` tells like prompts apart."""

    about: Any
    prompt: str
    prompt_version: str
    read: Callable[[str], Any]
    reply_tokens: int
    temperature: float = 0
    attempt: int = 0

    @property
    def most_tokens(self) -> int:
        """Whatever kind of model it turns out to be."""
        return tokens_in(len(self.prompt)) + (settings.MODEL_REPLY_TOKENS or THINKING_TOKENS)


def usual_thinking(model: str) -> int:
    """The tokens that its latest replies spent on thinking, on average."""
    latest = Reply.objects.filter(model=model, error="").order_by("-pk")[:200]
    return int(latest.aggregate(n=Avg("thinking_tokens"))["n"] or 0)


def _temperature(ask: Ask) -> float:
    # The operator's 0.0 and our 0 would make different keys.
    return (
        ask.temperature
        if settings.MODEL_TEMPERATURE in (None, ask.temperature)
        else settings.MODEL_TEMPERATURE
    )


class Asker:
    def __init__(
        self, attempt: Attempt, model: str, token_limit: int, concurrency: int | None = None
    ) -> None:
        self.attempt, self.endpoint, self.limit = attempt, Endpoint(model), token_limit
        self.width = min(concurrency or settings.MODEL_CONCURRENCY, settings.MODEL_CONCURRENCY)
        self.spent: int = attempt.job.replies.aggregate(n=Sum("tokens"))["n"] or 0
        self.failures = 0
        self.has_worked = Reply.objects.filter(model=model, error="").exists()

    def answers(self, asks: Iterable[Ask]) -> Iterator[tuple[Ask, Reply]]:
        """In any order. Whatever stops it, the replies already on their way are stored and yielded first."""
        flying: dict[Future[Answer], Ask] = {}
        stop: BaseException | None = None
        again: list[Ask] = []
        fresh = iter(asks)
        with ThreadPoolExecutor(self.width) as threads:
            try:
                while (ask := again.pop() if again else next(fresh, None)) or flying:
                    if ask is None:
                        yield from self._landed(flying, again)
                    elif earlier := self._earlier(ask):
                        yield ask, earlier
                    else:
                        while flying and (
                            len(flying) == self.width or not self._affords(ask, flying.values())
                        ):
                            yield from self._landed(flying, again)
                        self._check(ask)
                        parameters = self.endpoint.parameters(ask.reply_tokens, _temperature(ask))
                        flying[threads.submit(self.endpoint.ask, ask.prompt, parameters)] = ask
            except (UserError, GiveWay, KeyboardInterrupt) as fault:
                stop = fault
            while flying:
                try:
                    yield from self._landed(flying, again)
                except UserError as fault:
                    stop = stop or fault
        if stop:
            raise stop

    def warnings(self) -> list[str]:
        if not (cut := self.attempt.job.replies.exclude(warning="").count()):
            return []
        return [
            f"The server seems to have cut {count(cut, 'prompt')} short, so the model did not read it all. "
            "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), and run this again."
        ]

    def _key(self, ask: Ask) -> str:
        """Stored replies are found by it, so with no setting changed it must stay what it has been."""
        effort = [settings.MODEL_REASONING_EFFORT] if settings.MODEL_REASONING_EFFORT else []
        said = json.dumps([self.endpoint.model, ask.prompt, _temperature(ask), ask.attempt, *effort])
        return hashlib.sha256(said.encode()).hexdigest()[:32]

    def _earlier(self, ask: Ask) -> Reply | None:
        """An error or a prompt cut short stands for the rest of its own job. A later job asks again."""
        return (
            Reply.objects.filter(Q(error="", warning="") | Q(job=self.attempt.job), key=self._key(ask))
            .order_by("error")
            .first()
        )

    def _affords(self, ask: Ask, flying: Iterable[Ask] = ()) -> bool:
        most = (tokens_in(len(one.prompt)) + self.endpoint.budget(one.reply_tokens) for one in (ask, *flying))
        return self.spent + sum(most) <= self.limit

    def _check(self, ask: Ask) -> None:
        if not self._affords(ask):
            raise UserError(
                f"It stopped at its limit of {count(self.limit, 'token')}, having used {self.spent:,}, "
                f"since the next reply could take {self.endpoint.budget(ask.reply_tokens):,}. "
                "What was done is kept: run it again to go on."
            )
        if self.failures >= FAILURES_IN_A_ROW:
            last = self.attempt.job.replies.exclude(error="").latest("pk").error
            raise UserError(
                f"It stopped after {self.failures} failures in a row. {last} Run it again to go on."
            )
        self.attempt.give_way()

    def _landed(self, flying: dict[Future[Answer], Ask], again: list[Ask]) -> Iterator[tuple[Ask, Reply]]:
        for future in wait(flying, return_when=FIRST_COMPLETED).done:
            ask = flying.pop(future)
            answer = future.result()
            if answer.unsupported:
                self.endpoint.unsupported.add(answer.unsupported)
                again.append(ask)
                continue
            error = answer.error
            try:
                error or ask.read(answer.text)
            except UnreadableReply as fault:
                error = str(fault)
            self.spent += answer.tokens
            self.has_worked |= not answer.passing
            # Once the model has answered, a refusal is of that prompt, and must not keep the rest waiting.
            if not (answer.refused and self.has_worked):
                self.failures = self.failures + 1 if answer.passing else 0
            yield (
                ask,
                Reply.objects.create(
                    key=self._key(ask),
                    job=self.attempt.job,
                    model=self.endpoint.model,
                    prompt_version=ask.prompt_version,
                    text=answer.text,
                    error=error,
                    warning=answer.warning,
                    returned_model=answer.returned_model,
                    tokens=answer.tokens,
                    thinking_tokens=answer.thinking_tokens,
                ),
            )
