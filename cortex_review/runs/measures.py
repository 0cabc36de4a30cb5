"""A run's measures: as its authors scored it, and as readers have corrected it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from cortex_review.formats import cortex
from cortex_review.formats import medrcube as items
from cortex_review.formats.fields import as_text
from cortex_review.runs.corrections import readers_scores, settled_records
from cortex_review.runs.metrics import ddx, medrcube
from cortex_review.runs.metrics.choices import choice_in
from cortex_review.runs.models import Run
from cortex_review.traces.models import Dataset, Record

AUTHORS, REREAD, READERS = BASES = ("authors", "reread", "readers")
BASIS_HELP = "Use the authors' scoring, reread MedRCube's replies, or use only what readers have checked."


def results_of(run: Run, basis: str) -> Iterator[medrcube.Result]:
    """Each reply is judged against the record that the dataset had when the run was imported."""
    rows = Record.objects.filter(dataset=run.dataset_id, format=items.NAME).values_list("pk", "scan", "text")
    records = {pk: (scan, text) for pk, scan, text in rows}
    settled = settled_records(run.dataset) if basis == READERS else {}
    verified = {pk: one.changes for pk, one in settled.items() if one.verified}
    for pk, reply, authors_correct in run.replies:
        if basis == READERS and pk not in verified:
            continue
        scan, text = records[pk]
        asked = json.loads(text)
        final = json.loads(items.rewrite(text, [], verified[pk])) if verified.get(pk) else asked
        options, right = items.options_of(asked), items.right_letter(asked)
        if not options and as_text(final["gt_answer"]) != as_text(asked["gt_answer"]):
            # Only the authors' scorer can judge free text, and it judged this against the wrong answer.
            continue
        choice = choice_in(reply, options)
        # With no options, only the authors' scorer can say.
        ours = (choice is not None and choice == right) if options else authors_correct
        if final is not asked and options:
            # The model saw the first wording, so its choice follows the option to where it is now.
            now = choice and items.letter_after_edit(choice, options, items.options_of(final))
            correct = now is not None and now == items.right_letter(final)
        else:
            correct = authors_correct if basis == AUTHORS else ours
        yield medrcube.Result(
            record=pk,
            id=as_text(asked["id"]),
            place={axis: as_text(asked.get(axis)) or "unknown" for axis in medrcube.AXES},
            picture=scan if as_text(asked.get("image_path")) else None,
            question=as_text(final["question"]),
            answer=items.read(json.dumps(final), []).stages[1].text,
            reply=reply,
            choice=choice,
            authors_correct=authors_correct,
            our_correct=ours,
            correct=correct,
        )


def _case_corrections(dataset: Dataset) -> dict[str, Any]:
    """Each settled case as readers left it. The key is its JSON, since a run's turns hold only a copy."""
    settled = settled_records(dataset)
    return {
        _canonical(json.loads(record.text)): json.loads(record.rewritten(settled[record.pk].changes))
        for record in Record.objects.filter(dataset=dataset).order_by("pk")
        if record.pk in settled
    }


def _canonical(case: Any) -> str:
    return json.dumps(case, sort_keys=True)


def cases_of(run: Run, basis: str) -> Iterator[dict[str, Any]]:
    if basis == READERS:
        scored, settled = readers_scores(run.turns), settled_records(run.turns)
        corrected = _case_corrections(run.dataset)
    for record in Record.objects.current().filter(dataset=run.turns).order_by("pk"):
        turns = json.loads(record.text)
        own = judged = ddx.measure(turns, ddx.judges_scores(turns))
        if basis == READERS:
            case = corrected.get(_canonical(turns["case"]))
            if record.pk not in scored:
                if not case:
                    continue
                # Readers gave no scores, so the judge's have nothing to be compared with.
                judged = ddx.measure(turns, {})
            if record.pk in settled:
                turns = json.loads(record.rewritten(settled[record.pk].changes))
            own = ddx.measure(turns | {"case": case or turns["case"]}, scored.get(record.pk, {}))
        yield {"record": record.pk, "id": record.source_id, "metrics": own, "judged": judged}


def _means(cases: Sequence[dict[str, Any]], key: str) -> dict[str, float | None]:
    return {name: ddx.mean([case[key][name] for case in cases]) for name in ddx.METRICS}


def measures_of(run: Run, basis: str) -> dict[str, Any]:
    about = {"id": run.pk, "name": run.name, "format": run.format, "medrcube": None, "ddx": None}
    if run.format == cortex.NAME:
        return about
    if not run.turns:
        return about | {"medrcube": medrcube.measure(list(results_of(run, basis)))}
    cases = list(cases_of(run, basis))
    own = {"turns": run.turns.name, "metrics": _means(cases, "metrics"), "judged": _means(cases, "judged")}
    return about | {"ddx": own | {"cases": cases}}


def results_behind(
    run: Run, basis: str, group: str = "", misread: bool = False, **place: str
) -> list[medrcube.Result]:
    results = list(results_of(run, basis))
    paired = {one.record for own, *pair in medrcube.pairs(results) if own == group for one in pair}
    wanted = (one for one in results if place.items() <= one.place.items() and (one.misread or not misread))
    return [one for one in wanted if not group or one.record in paired]
