"""A model's outputs on chest CT questions, in the shapes in which people save them."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cortex_review.common.errors import MalformedRecord
from cortex_review.common.text import comparable, storable
from cortex_review.formats import cortex
from cortex_review.formats.fields import FIELD_LIMIT, as_record, label_of, objects
from cortex_review.formats.question import parse_question, without_model_tokens
from cortex_review.formats.stages import STAGE_NAMES, STAGE_TAG, find_stages
from cortex_review.formats.verdicts import TEXT_LIMIT

# These are matched at the end of a text, by matching them backwards at the start of its reverse.
_STOP_TOKENS = re.compile(r"(?:\s|#{3,}|>s/<|>[|｜][\w▁]{1,30}[|｜]<|>(?:soe|dap|nrut_fo_dne)<)*", re.I)
_NEXT_TURN = re.compile(r"### ?(?:Human|User):")
_THOUGHT = re.compile(r"\s*(?:<think>)?(.*?)</think>", re.S)
_CT_RATE_SCAN = re.compile(r"(?:train|valid)_\d+_[a-z]+_\d+(?![a-z\d])")
_SUFFIX = re.compile(r"(?:\.(?:nii|gz|npy|npz|pt|h5|nrrd|mha))+$", re.I)
_ASKS_FOR_REPORT = re.compile(
    r"<report_generation>|\b(?:write|generate|produce|provide|create|give)\b"
    r"[^.?]{0,60}(?<!in the )(?<!from the )\breport\b",
    re.I,
)


class Given(NamedTuple):
    """One output. `scan` is a scan's name without its folder or suffix. Any of the others may be missing."""

    id: str
    scan: str
    question: str
    text: str
    reference: str | None = None
    task_type: str = ""


def outputs_in(value: Any) -> Iterator[Given]:
    """An entry of CT-CHAT's holds several. Of a CORTEX conversation, the first turn is the output."""
    entry = as_record(value)
    if "conversations_out" in entry:
        for one in objects(entry["conversations_out"]):
            yield Given(_id_in(one), _scan_in(entry), _text(one, "question"), _text(one, "answer"))
    elif "prediction" in entry:
        reference = _text(entry, "answer") if "answer" in entry else None
        yield Given(
            _id_in(entry), _scan_in(entry), _text(entry, "question"), _text(entry, "prediction"), reference
        )
    elif cortex.recognises(entry):
        question, reply = cortex.first_exchange(entry)
        yield Given(_id_in(entry), _scan_in(entry), question, reply[:TEXT_LIMIT], None, _text(entry, "type"))
    else:
        raise MalformedRecord("it has no 'prediction', 'conversations_out' or 'conversations'")


def _id_in(entry: Mapping[str, Any]) -> str:
    return label_of({"id": entry.get("id")}) or ""


def _text(entry: Mapping[str, Any], name: str) -> str:
    value = entry.get(name)
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(value, list | dict):
        raise MalformedRecord(f"'{name}' is not text")
    # A table's empty cell is often saved as NaN, which is the one value that differs from itself.
    return "" if value is None or value != value else storable(str(value)[:TEXT_LIMIT])


def scan_path(entry: Mapping[str, Any]) -> str:
    """A CT-RATE scan's name, which is the same in any folder, or else the path as it is written."""
    named = [path for name in ("case_id", "image", "image_path") if (path := _text(entry, name))]
    return next((scan_stem(path) for path in named if _CT_RATE_SCAN.search(path)), named[0] if named else "")


def _scan_in(entry: Mapping[str, Any]) -> str:
    return scan_stem(scan_path(entry))


def scan_stem(path: str) -> str:
    """What stays the same when a scan is moved, converted or given a folder of its own."""
    if found := _CT_RATE_SCAN.findall(path):
        return str(found[-1])
    return _SUFFIX.sub("", path.strip().replace("\\", "/").rstrip("/").rpartition("/")[2][:FIELD_LIMIT])


def without_stop_tokens(text: str) -> str:
    """And without the turns that a model goes on to invent when nothing stops it."""
    text = _NEXT_TURN.split(text, 1)[0] or text
    tail = _STOP_TOKENS.match(text[::-1])
    return text[: len(text) - tail.end()] if tail else text


def key_of(*texts: str) -> str:
    """The same for texts that differ only in case, spacing, Unicode form and a model's control tokens."""
    plain = (comparable(without_model_tokens(without_stop_tokens(text)).lower()) for text in texts)
    return hashlib.blake2b("\0".join(plain).encode(), digest_size=12).hexdigest()


def stages_in(output: str) -> tuple[dict[str, str], bool]:
    """Whatever stages it has, and whether it is well formed. With no tags it is an answer alone."""
    text = without_stop_tokens(output)
    try:
        found = {name: text[start:end] for name, start, end in find_stages(text)}
        tagged = True
    except MalformedRecord:
        found, tagged = _salvaged(text), False
    stages = {name: own for name in STAGE_NAMES if (own := without_model_tokens(found.get(name, "")))}
    return stages, tagged and len(stages) == len(STAGE_NAMES)


def _salvaged(text: str) -> dict[str, str]:
    """A stage runs from its opening tag to the next tag, or else from the last tag to its closing one."""
    found: dict[str, str] = {}
    opened, at = "", 0
    if not STAGE_TAG.search(text) and (thought := _THOUGHT.match(text)):
        found["reason"], at = thought[1], thought.end()
    for tag in STAGE_TAG.finditer(text):
        name = opened or (tag[2].lower() if tag[1] else "")
        # A model that loops says a stage again, and the first is the one that it meant.
        if name and not found.get(name):
            found[name] = text[at : tag.start()].strip()
        opened, at = "" if tag[1] else tag[2].lower(), tag.end()
    if not found.get(last := opened or "answer"):
        found[last] = text[at:]
    return found


def task_type_of(question: str) -> str:
    if parse_question(question).options:
        return "closedended"
    return "report" if _ASKS_FOR_REPORT.search(question) else "openended"


def as_trace(
    source_id: str, task_type: str, scan: str, question: str, stages: Mapping[str, str]
) -> dict[str, Any]:
    """A CORTEX record with only these stages. With none, its answer is empty."""
    reply = "\n".join(f"<{name}>\n{text}\n</{name}>" for name, text in (stages or {"answer": ""}).items())
    messages = [{"from": "human", "value": question}, {"from": "gpt", "value": reply}]
    return {"id": source_id, "type": task_type, "image": scan, "partial": True, "conversations": messages}
