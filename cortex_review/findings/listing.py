"""An examination's list of findings, from its stored records. Other processes run it, without Django."""

import json
from typing import Any, NamedTuple

from cortex_review.language.checks.parallel import observed_sentences, read_stored
from cortex_review.language.finding_list import FindingList


class StoredTrace(NamedTuple):
    """Its fields are those of Record."""

    pk: int
    source_id: str
    question: str
    text: str
    spans: Any
    task_type: str


class Examination(NamedTuple):
    name: str
    scans: list[str]
    # The scan that its rows are listed under.
    scan: str
    records: list[StoredTrace]


def finding_list(examination: Examination) -> dict[str, Any]:
    records = examination.records
    traces = read_stored((one.text, one.spans, one.task_type) for one in records)
    findings = FindingList(traces)
    rows = [{"scan": examination.scan, **row} for row in findings.described()]
    for row in rows:
        for mention in row["mentions"]:
            record = records[mention.pop("trace")]
            mention.update(id=record.source_id, record=record.pk, question=record.question)
    return {
        "examination": examination.name,
        "scans": examination.scans,
        "traces": len(traces),
        "sentences": sum(map(observed_sentences, traces)),
        "findings": rows,
        "not_understood": [
            {"id": records[at].source_id, "record": records[at].pk, "stage": stage, "text": sentence.text}
            for at, stage, sentence in findings.not_understood()
        ],
    }


def list_as_json(examination: Examination) -> tuple[str, str]:
    """Its rows, without the brackets around them, and the rest. Text passes between processes soonest."""
    found = finding_list(examination)
    rows = [row | {"scans": examination.scans} for row in found.pop("findings")]
    return json.dumps(rows)[1:-1], json.dumps(found)
