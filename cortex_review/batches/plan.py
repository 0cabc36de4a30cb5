"""What an admin asks for in a new batch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch
from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.traces.models import Record


class AnswerKey(NamedTuple):
    """An earlier batch, and the verdicts that it settled on, by record."""

    batch: Batch
    verdicts: Mapping[int, list[dict[str, Any]]]


@dataclass(frozen=True)
class Plan:
    """Its fields are those of Batch, which says what they mean. `options` holds any of the others."""

    name: str
    criteria: Mapping[str, Any]
    reviewers: Sequence[User]
    readers: int = 1
    sample: int | None = None
    seed: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    unit: str | None = None
    per_scan: int | None = None
    stratify: Sequence[str] = ()
    allocation: str = "proportional"
    order: str | None = None
    top: int | None = None
    double_share: float | None = None
    key: AnswerKey | None = None
    calibration: int | None = None
    practice: bool = False
    read: str = Batch.Read.TRACES
    # For a blind comparison, by run: what gives its output for each of some questions, by their ids.
    outputs: Mapping[str, Callable[[Sequence[Record]], Mapping[int, str]]] = field(default_factory=dict)

    @property
    def drawn_by(self) -> str:
        return self.unit or (Batch.Unit.SCAN if self.per_scan else Batch.Unit.TRACE)

    @property
    def served_in(self) -> str:
        return self.order or (
            Batch.Order.RANDOM if self.sample else Batch.Order.RISK if self.top else Batch.Order.IMPORT
        )

    @property
    def uses_chance(self) -> bool:
        return any(
            (self.sample, self.double_share, self.calibration, self.outputs, self.order == Batch.Order.RANDOM)
        )

    def check(self) -> None:
        needed, reviewers = self.readers + bool(self.double_share), len(set(self.reviewers))
        drawing = self.per_scan is not None or self.stratify or self.unit == Batch.Unit.SCAN
        numbers = (self.sample, self.per_scan, self.calibration)
        faults = {
            "Each trace needs at least one reader.": self.readers < 1,
            f"{'A double read' if self.double_share else 'Each trace'} needs {count(needed, 'reader')}, "
            f"but the batch has {count(reviewers, 'reviewer')}.": needed > reviewers,
            "A sample, its traces from each scan and its calibration traces must be at least one.": any(
                number is not None and number < 1 for number in numbers
            ),
            "A seed needs a sample size, a random order or another random choice.": self.seed is not None
            and not self.uses_chance,
            "The seed may have up to 15 digits.": abs(self.seed or 0) >= 2**53,
            "Drawing by scan or by strata needs a sample size.": drawing and not self.sample,
            "To take a few traces from each scan, draw by scan and not by trace.": self.per_scan
            and self.unit == Batch.Unit.TRACE,
            "A sample is served in random order, so that an unfinished one is still random.": self.sample
            and self.served_in != Batch.Order.RANDOM,
            "The riskiest traces are taken in order of risk.": self.top
            and self.served_in != Batch.Order.RISK,
            "Readers can be asked for a rubric whose scale has up to 10 steps.": (
                rubric := self.options.get("rubric")
            )
            and rubric.rules.high - rubric.rules.low > 9,
            "The share read twice must be from 0 to 1.": not 0 <= (self.double_share or 0) <= 1,
            "To have a share read twice, give the other traces one reader.": self.double_share
            and self.readers > 1,
            "In practice everyone reads every trace, so there is no share to read twice.": self.practice
            and self.double_share,
            "Calibration and practice need an answer key: a batch that has been read.": not self.key
            and (self.calibration or self.practice),
            "Calibration and practice need every trace to be read. Read findings first instead.": self.key
            and self.read == Batch.Read.FINDINGS_ONLY,
            "A comparison needs at least two runs, of which one may be the reference.": len(self.outputs)
            == 1,
            "A comparison is read trace by trace or findings first, with no answer key, and not by risk or "
            "conflicts.": self.outputs
            and (
                self.key
                or self.read == Batch.Read.FINDINGS_ONLY
                or self.served_in == Batch.Order.RISK
                or self.criteria.get("conflicts")
            ),
            "An answer key is for calibration traces or for practice. Ask for one of the two.": self.key
            and bool(self.calibration) == self.practice,
        }
        if fault := next((fault for fault, holds in faults.items() if holds), None):
            raise UserError(fault)
