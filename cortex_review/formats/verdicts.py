"""What a reader may say about a stage, and what several readers' verdicts add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cortex_review.common.errors import UserError
from cortex_review.common.text import comparable, unstorable
from cortex_review.formats.question import model_tokens
from cortex_review.formats.stages import STAGE_TAG

ACCEPT, EDIT, REJECT = VERDICTS = ("accept", "edit", "reject")
REASONS = (
    "false_finding",
    "missed_finding",
    "wrong_location",
    "wrong_severity",
    "false_comparison",
    "missed_comparison",
    "does_not_follow",
    "misread_question",
    "cites_report",
    "wording",
    "other",
    # For MedRCube and DDx-TRACE.
    "wrong_option",
    "wrong_order",
    "wrong_match",
)
SKIP_REASONS = ("wrong_body_part", "unreadable_scan", "flawed_question", "needs_prior", "outside_field")
# The help that a reader had: sentences marked as already accepted, an earlier correction to reuse,
# sentences marked by their own findings, or a correction proposed from those.
ASSISTS = ("marks", "correction", "findings", "proposal")
TEXT_LIMIT = 100_000
PIN_LIMIT = 50


@dataclass(frozen=True)
class Verdict:
    stage: str
    verdict: str
    text: str | None = None
    reasons: Sequence[str] = ()
    significant: bool = False
    accepted_with_rest: bool = False
    pins: Sequence[Mapping[str, Any]] = ()
    assisted: str = ""


@dataclass(frozen=True)
class Outcome:
    """`changes` holds the agreed text of each edited stage."""

    state: str
    changes: dict[str, str] = field(default_factory=dict)


def edits_in(verdicts: Sequence[Verdict]) -> dict[str, str]:
    return {one.stage: one.text or "" for one in verdicts if one.verdict == EDIT}


def is_substantive(reasons: Sequence[str]) -> bool:
    return any(reason != "wording" for reason in reasons)


def is_faulty(verdict: str, reasons: Sequence[str]) -> bool:
    """A rejection is an error whatever its reason, and an edit unless it was for wording only."""
    return verdict == REJECT or is_substantive(reasons)


def check_verdicts(originals: Mapping[str, str], verdicts: Sequence[Verdict]) -> None:
    """Raises unless there is exactly one valid verdict for each stage."""
    seen = set()
    for verdict in verdicts:
        if verdict.stage not in originals:
            raise UserError(f"There is no stage '{verdict.stage}'. This trace has: {', '.join(originals)}.")
        if verdict.stage in seen:
            raise UserError(f"Stage '{verdict.stage}' has two verdicts.")
        seen.add(verdict.stage)
        if fault := _fault(verdict, originals[verdict.stage]):
            raise UserError(f"Stage '{verdict.stage}': {fault}.")
    if missing := [stage for stage in originals if stage not in seen]:
        raise UserError(f"Every stage needs a verdict. Missing: {', '.join(missing)}.")


def _fault(verdict: Verdict, original: str) -> str | None:
    text = verdict.text or ""
    differs = comparable(text) != comparable(original)
    if verdict.verdict != EDIT and text and differs:
        return "changed text needs the verdict 'edit'"
    if verdict.verdict == ACCEPT:
        return "an accepted stage takes no reason" if verdict.reasons or verdict.significant else None
    if not verdict.reasons:
        return "an edit or a rejection needs a reason"
    if verdict.verdict == REJECT:
        return None
    if not text.strip():
        return "an edit needs text; to discard the stage, reject it"
    if not differs:
        return "the edited text is the same as the original"
    if tag := STAGE_TAG.search(text):
        return f"the text may not hold the stage tag {tag[0]}"
    if added := model_tokens(text) - model_tokens(original):
        return f"an edit may not add {min(added)}, which a model reads as a control token"
    return f"the text holds {character}" if (character := unstorable(text)) else None


def outcome_of(originals: Mapping[str, str], reviews: Sequence[Sequence[Verdict]]) -> Outcome:
    """The outcome once every reader has submitted. Two edits are never merged or matched loosely."""
    rejects = [any(verdict.verdict == REJECT for verdict in review) for review in reviews]
    if any(rejects):
        return Outcome("rejected" if all(rejects) else "disputed")
    edits = [edits_in(review) for review in reviews]
    for stage, original in originals.items():
        if len({comparable(edited.get(stage, original)) for edited in edits}) > 1:
            return Outcome("disputed")
    return Outcome("verified", edits[0])
