"""A batch's design in words, the same on its page, in the terminal and in the study report."""

from cortex_review.batches.models import Batch
from cortex_review.common.text import count, listed

_WAYS: dict[str, str] = {
    Batch.Read.FINDINGS_FIRST: "Readers check each examination's findings first, and then read its traces.",
    Batch.Read.FINDINGS_ONLY: "Readers check each examination's findings, and then read only the traces that "
    "conflict with their answers, which may be any of that examination's traces.",
}


def describe_design(batch: Batch) -> list[str]:
    sentences = [_selection(batch)]
    if batch.runs:
        sentences.append(f"For each question, readers compare the outputs of {listed(batch.runs, 8)} blind.")
    if batch.has_findings:
        sentences.append(_WAYS[batch.read])
    if batch.practice:
        return [
            *sentences,
            "It is for practice: everyone reads every trace, then sees the expected verdicts.",
        ]
    if batch.stratify:
        shared = "equally" if batch.allocation == "equal" else "in proportion"
        sentences.append(f"The draw was stratified by {_fields(batch.stratify)}, {shared}.")
    if batch.spread:
        sentences.append(f"The traces taken from each scan keep its mix of {_fields(batch.spread)}.")
    if batch.order == Batch.Order.RANDOM:
        sentences.append(f"Examinations are served in random order (seed {batch.seed}).")
    if batch.order == Batch.Order.RISK:
        sentences.append("The likeliest errors come first, by their flags and scores.")
    if batch.double_share:
        sentences.append(f"{batch.double_share:.0%} of examinations, picked at random, are read twice.")
    else:
        sentences.append(f"Each trace has {count(batch.readers, 'reader')}.")
    if batch.rubric:
        sentences.append(f"Readers also score each trace by {batch.rubric}.")
    if batch.answer_key:
        sentences.append(f"Calibration traces from {batch.answer_key.name} are mixed in.")
    return sentences


def _fields(names: list[str]) -> str:
    return listed([name.replace("task_type", "task type") for name in names])


def describe_population(batch: Batch) -> str:
    criteria = batch.criteria
    conditions = {
        f"settled in {batch.answer_key and batch.answer_key.name}": batch.practice,
        "on a list of ids": criteria.get("ids"),
        f"of type {criteria.get('task_type')}": criteria.get("task_type"),
        f"about {criteria.get('scan')}": criteria.get("scan"),
        f"whose scan could {'' if criteria.get('has_scan') else 'not '}be shown": criteria.get("has_scan")
        is not None,
        f"read automatically as reporting “{criteria.get('finding')}”": criteria.get("finding"),
        "in conflict with readers' findings": criteria.get("conflicts"),
        "picked by their flags or scores": criteria.get("flag"),
        f"holding “{criteria.get('search')}”": criteria.get("search"),
    }
    narrowed = "".join(f", {words}" for words, holds in conditions.items() if holds)
    return f"{count(batch.population, 'trace')} in {batch.dataset.name}{narrowed}"


def _selection(batch: Batch) -> str:
    population = describe_population(batch)
    if not batch.sample:
        return (
            f"The {min(batch.top, batch.population):,} riskiest of the {population}."
            if batch.top
            else f"The {population}."
        )
    if batch.unit == Batch.Unit.TRACE:
        return f"{count(batch.sample, 'trace')} drawn at random from the {population}."
    taken = f"Up to {count(batch.per_scan, 'trace')} from each" if batch.per_scan else "Every trace"
    scans = sum(stratum["population"] for stratum in batch.strata)
    drawn = f"drawn at random from the {scans:,} scans of the {population}"
    return f"{taken} of {count(batch.sample, 'scan')}, {drawn}."
