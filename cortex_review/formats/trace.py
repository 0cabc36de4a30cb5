"""What every benchmark format is read into."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cortex_review.formats.question import Question
from cortex_review.formats.rubrics import Rules


class Span(NamedTuple):
    """Where a stage's text lies in its record: which part (a message), and which characters."""

    key: str
    part: int
    start: int
    end: int


@dataclass(frozen=True)
class Figure:
    """A PNG or JPEG picture, by its path in the release. It is shown beside the `stages` named."""

    path: str
    title: str = ""
    caption: str = ""
    stages: tuple[str, ...] = ()
    restricted: bool = False


@dataclass(frozen=True)
class Choice:
    """The values that a line of a stage may take after its `prefix`. With no prefix, the whole stage."""

    prefix: str
    values: list[str]


@dataclass(slots=True)
class Outline:
    """What import keeps beside a record's text. With `figures`, `scan_name` names that set, not a volume."""

    source_id: str
    task_type: str
    scan_name: str
    question: str
    spans: list[Span]
    figures: list[Figure] | None = None


@dataclass
class Stage:
    key: str
    label: str
    text: str
    turn: int
    before: str = ""
    after: str = ""
    # What a reader needs to know to judge the stage.
    note: str = ""
    choices: list[Choice] = field(default_factory=list)
    # A model's probability for each diagnosis at this point.
    differential: dict[str, float] = field(default_factory=dict)


@dataclass
class Trace:
    """A record as a reader sees it. `Stage.turn` is an index into `questions`."""

    questions: list[Question] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    closing: str = ""
    figures: list[Figure] | None = None
    # Readers score the record by this rubric, in place of any rubric that the batch has.
    rubric: Rules | None = None
    # Words that give the answer away, and may turn up in a picture's credit.
    spoilers: list[str] = field(default_factory=list)
