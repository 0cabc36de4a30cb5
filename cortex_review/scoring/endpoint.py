"""The operator's OpenAI-compatible endpoint. It is sent text only, and nothing at all unless it is set."""

import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import count, storable

# A cautious figure for English, where most tokenizers make fewer tokens.
_CHARACTERS_A_TOKEN = 3.5
# English has about four. A server that counts more than this has not read the whole prompt.
_MOST_CHARACTERS_A_TOKEN = 6
REPLY_LIMIT = 100_000
# What OpenAI advises leaving for a reasoning model's thinking and reply together.
THINKING_TOKENS = 25_000
_NO_QUOTA = "insufficient_quota"
_NOT_A_COMPLETION = "The endpoint's answer is not a chat completion."


class Answer(NamedTuple):
    """The endpoint's response to one prompt. With an `error`, no usable reply came."""

    text: str
    tokens: int
    error: str = ""
    # The error may be the endpoint's own trouble.
    transient: bool = False
    # The error may be caused by this prompt, for example by its length.
    refused: bool = False
    # A parameter that the model does not take. It can be asked again without it.
    unsupported: str = ""
    returned_model: str = ""
    thinking_tokens: int = 0
    warning: str = ""


def tokens_in(characters: float) -> int:
    return int(characters / _CHARACTERS_A_TOKEN) + 1


def endpoint_host() -> str | None:
    """The endpoint's host, without any user name or password in its URL."""
    return urlsplit(settings.MODEL_URL).netloc.rpartition("@")[2] if settings.MODEL_URL else None


def model_name(asked: str | None) -> str:
    if not settings.MODEL_URL:
        raise Conflict("No model is set up. The operator does that with CORTEX_REVIEW_MODEL_URL.", "no_model")
    if not (name := (asked or settings.MODEL_NAME).strip()):
        raise UserError("Name a model, or have the operator set CORTEX_REVIEW_MODEL.")
    return name


class Endpoint:
    def __init__(self, model: str) -> None:
        # This takes most of a second to import, which no other command or request should pay.
        import openai

        self.model, self.errors, self.unsupported = model, openai, set[str]()
        # A key is always given, or the client would send this endpoint any OPENAI_API_KEY that it finds.
        self.client = openai.OpenAI(
            base_url=settings.MODEL_URL,
            api_key=settings.MODEL_KEY or "none",
            timeout=settings.MODEL_TIMEOUT,
            max_retries=settings.MODEL_RETRIES,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_no_retry_without_quota]}),
        )

    def budget(self, reply_tokens: int) -> int:
        """The most tokens for a reply. It is small by default, since vLLM refuses more than its context."""
        thinks = "max_tokens" in self.unsupported
        return settings.MODEL_REPLY_TOKENS or (THINKING_TOKENS if thinks else reply_tokens)

    def parameters(self, reply_tokens: int, temperature: float) -> dict[str, Any]:
        """Ollama reads only `max_tokens`, which OpenAI's reasoning models refuse, so that is tried first."""
        budget = "max_completion_tokens" if "max_tokens" in self.unsupported else "max_tokens"
        chosen: dict[str, Any] = {budget: self.budget(reply_tokens)}
        if "temperature" not in self.unsupported:
            chosen["temperature"] = temperature
        if settings.MODEL_REASONING_EFFORT:
            chosen["reasoning_effort"] = settings.MODEL_REASONING_EFFORT
        return chosen

    def ask(self, prompt: str, parameters: dict[str, Any]) -> Answer:
        """The client retries after a 429, a 5xx or a time-out. Permanent errors raise UserError."""
        errors, sent = self.errors, tokens_in(len(prompt))
        try:
            completion = self.client.chat.completions.create(
                model=self.model, messages=[{"role": "user", "content": prompt}], **parameters
            )
        except errors.APITimeoutError:
            return Answer("", sent, f"No reply came within {settings.MODEL_TIMEOUT:g} s.", True)
        except errors.APIConnectionError:
            return Answer("", 0, f"{endpoint_host()} could not be reached.", True)
        except errors.APIStatusError as fault:
            return self._refusal(fault, parameters)
        except (errors.APIError, ValueError):
            return Answer("", sent, _NOT_A_COMPLETION, True)
        budget = parameters.get("max_tokens") or parameters["max_completion_tokens"]
        try:
            return _answer(completion, prompt, budget)
        except (AttributeError, IndexError, KeyError, TypeError):
            said = _quoted(getattr(completion, "error", None))
            return Answer(_without_key(str(completion))[:2000], sent, _NOT_A_COMPLETION + said, True)

    def _refusal(self, fault: Any, parameters: dict[str, Any]) -> Answer:
        status, said = fault.status_code, _quoted(fault.body)
        if _NO_QUOTA in (fault.code, fault.type):
            cause = "The endpoint's account has no quota left. What was done is kept."
        elif status in (401, 403):
            cause = f"The endpoint refused the key ({status}). Check CORTEX_REVIEW_MODEL_KEY."
        elif status == 404:
            cause = f"The endpoint has no model {self.model}, or its address should end in /v1."
        elif status == 400 and (name := _unsupported(fault, parameters)):
            if name == "max_tokens" or (name == "temperature" and settings.MODEL_TEMPERATURE is None):
                return Answer("", 0, unsupported=name)
            cause = f"{self.model} does not take what CORTEX_REVIEW_MODEL_{name.upper()} is set to."
        else:
            error = f"The endpoint answered with status {status}.{said}"
            return Answer(_without_key(fault.response.text)[:2000], 0, error, True, status in (400, 413, 422))
        raise UserError(cause + said) from None


def _no_retry_without_quota(response: Any) -> None:
    """An exhausted quota comes as a 429, which the client would take for a temporary rate limit."""
    if response.status_code == 429 and _NO_QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"


def _unsupported(fault: Any, parameters: dict[str, Any]) -> str | None:
    """Some gateways pass on OpenAI's message without its fields."""
    for name in parameters.keys() & {"max_tokens", "temperature", "reasoning_effort"}:
        named = fault.param == name and fault.code in ("unsupported_parameter", "unsupported_value")
        if named or re.search(rf"Unsupported (parameter|value): '{name}'", _quoted(fault.body)):
            return name
    return None


def _without_key(text: str) -> str:
    return storable(text).replace(settings.MODEL_KEY or "\0", "[key]")


def _quoted(error: Any) -> str:
    """The endpoint's own words, on one line, to follow ours."""
    message = error.get("message", error) if isinstance(error, dict) else error
    words = " ".join(_without_key(str(message or "")).split())[:500]
    return words and f" It said: “{words}”"


def _tokens(usage: Any, name: str) -> int:
    """0 where the server gives no number that could be true."""
    number = getattr(usage, name, None)
    return number if isinstance(number, int) and 0 < number < 10**8 else 0


def _answer(completion: Any, prompt: str, budget: int) -> Answer:
    choice, usage = completion.choices[0], completion.usage
    text = storable(choice.message.content or "")[:REPLY_LIMIT]
    read, characters = _tokens(usage, "prompt_tokens"), len(" ".join(prompt.split()))
    answer = Answer(
        text,
        _tokens(usage, "total_tokens") or tokens_in(len(prompt)) + tokens_in(len(text)),
        returned_model=storable(str(completion.model or ""))[:200],
        thinking_tokens=_tokens(getattr(usage, "completion_tokens_details", None), "reasoning_tokens"),
        warning=f"The server seems to have cut the prompt short: it counted {count(read, 'token')} "
        f"for {characters:,} characters."
        if 0 < read < characters / _MOST_CHARACTERS_A_TOKEN
        else "",
    )
    if choice.finish_reason != "length":
        return answer
    # Thinking is left out of the content, or comes first in it between tags.
    if text.strip() and ("<think>" not in text or text.partition("</think>")[2].strip()):
        return answer._replace(error=f"The reply was cut off at {count(budget, 'token')}.")
    return answer._replace(
        error=f"The model spent all {count(budget, 'token')} on thinking, and gave no reply. "
        "The operator can raise CORTEX_REVIEW_MODEL_REPLY_TOKENS, or lower "
        "CORTEX_REVIEW_MODEL_REASONING_EFFORT.",
        transient=True,
    )
