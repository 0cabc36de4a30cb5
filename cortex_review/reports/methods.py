"""A paper's methods paragraph, written from what was done in a batch."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from cortex_review.batches.models import Batch
from cortex_review.batches.summary import describe_population
from cortex_review.common.text import count, listed
from cortex_review.reviews.models import StageVerdict
from cortex_review.reviews.outcomes import latest_reviews


def methods_of(batch: Batch, study: Mapping[str, Any]) -> str:
    """`study` is the batch's `study_of`."""
    parts = (_sampling(batch, study), _readers(study), _reading(batch, study), _statistics(study))
    software = f"Reading and analysis used CORTEX Review {version('cortex-review')}."
    return " ".join([*(sentence for part in parts for sentence in part), software])


def _sampling(batch: Batch, study: Mapping[str, Any]) -> Iterator[str]:
    flow, population = study["flow"], describe_population(batch)
    if batch.sample:
        unit = "traces" if batch.unit == Batch.Unit.TRACE else "scans"
        fields = listed([name.replace("_", " ") for name in batch.stratify])
        strata = f", stratified by {fields} with {batch.allocation} allocation" if fields else ""
        yield f"From the {population}, we drew {unit} at random (seed {batch.seed}){strata}."
        if batch.per_scan:
            yield f"We took up to {count(batch.per_scan, 'trace')} from each scan."
    elif batch.top:
        yield f"From the {population}, we took those that automated checks ranked as likeliest to be wrong."
    else:
        yield f"We took the {population}."
    if batch.runs:
        yield f"Readers compared the outputs of {listed(batch.runs, 8)} without being told whose each was."
    yield (
        f"The study held {count(flow['items'], 'output' if batch.runs else 'trace')} on "
        f"{count(flow['scans'], 'scan')} of {count(flow['patients'], 'patient')}, "
        f"and {flow['read_twice'] or 'none'} of them had more than one reader."
    )


def _readers(study: Mapping[str, Any]) -> Iterator[str]:
    readers = [one for one in study["people"] if one["read"]]
    if not readers:
        yield "No trace had been read."
        return
    years = sorted(one["years"] for one in readers if one["years"] is not None)
    about = sorted({one["specialty"] for one in readers if one["specialty"]})
    if years:
        span = count(years[0], "year") if years[0] == years[-1] else f"{years[0]} to {years[-1]} years"
        about.append(
            f"{span} of experience" + (f", as stated by {len(years)}" if len(years) < len(readers) else "")
        )
    described = f" ({'; '.join(about)})" if about else ""
    yield f"The traces were read by {count(len(readers), 'reader')}{described}."
    if known := study["flow"]["known"]:
        yield f"{count(known, 'calibration trace')} with known verdicts counted in no result."


def _reading(batch: Batch, study: Mapping[str, Any]) -> Iterator[str]:
    flow = study["flow"]
    if batch.has_findings:
        which = (
            "its traces"
            if batch.read == Batch.Read.FINDINGS_FIRST
            else "only the traces that conflicted with their answers"
        )
        yield (
            "For each examination, they first checked a list of the findings that software had read from its "
            f"traces, and then read {which}, with conflicts marked and corrections proposed."
        )
    yield "They accepted, edited or rejected each stage beside the scan, and gave a reason for every change."
    admins = f", though {study['admins']} could see them elsewhere as an admin" * bool(study["admins"])
    yield f"The reading screen did not show other readers' verdicts{admins}."
    seen = {
        "after seeing other readers' verdicts on the examination": flow["verdicts_seen"],
        "after seeing the original report": flow["report_seen"],
        "with automated flags on show": flow["flags_shown"],
        "without the scan": flow["without_scan"],
    }
    reviews = latest_reviews().filter(assignment__batch=batch, assignment__item__known__isnull=True)
    assisted = StageVerdict.objects.filter(review__in=reviews).exclude(assisted="")
    seen["with help from the reader's own findings or earlier verdicts"] = (
        assisted.values("review").distinct().count()
    )
    if made := [f"{number:,} {how}" for how, number in seen.items() if number]:
        yield f"Of {count(flow['reviews'], 'review')}, readers made {'; '.join(made)}."
    if never := [how for how, number in seen.items() if not number]:
        which = "None" if made else f"Of {count(flow['reviews'], 'review')}, none"
        yield f"{which} was made {', or '.join(never)}."
    yield "A trace was verified if its readers ended with the same text, and rejected if each rejected it."
    if flow["adjudicated"] or flow["disputed"]:
        own = f" ({flow['own_item']:,} by one who had read the trace)" * bool(flow["own_item"])
        yield (
            "Any other went to an adjudicator, who saw the verdicts unnamed and shuffled. "
            f"Adjudication settled {count(flow['adjudicated'], 'trace')}{own}, "
            f"and {flow['disputed'] or 'none'} remained in dispute."
        )


def _statistics(study: Mapping[str, Any]) -> Iterator[str]:
    yield "An error was a rejection, or an edit for any reason but wording."
    yield (
        "Error rates are unweighted shares of the settled traces that were read with their scan. "
        "A finding that was wrong in several traces of one examination counted as one distinct error, "
        "and software read from the text which finding that was."
    )
    if estimate := study["estimate"]:
        gain = ", with automated signals as predictors" * (estimate["sound"] != estimate["plain"])
        yield (
            "The share of sound traces was estimated from every trace read, "
            f"weighted by its chance of being drawn{gain}."
        )
    yield "Intervals are 95% and clustered by patient, by a modification of Korn and Graubard's method."
    if study["figures"]["agreement"]:
        yield (
            "Agreement between first reads is given as raw agreement, Gwet's AC1, kappa "
            "and Krippendorff's alpha, with intervals from 1,000 resamples of whole patients."
        )
