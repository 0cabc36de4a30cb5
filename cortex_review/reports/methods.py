"""A paper's methods paragraph, written from what was done in a batch."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from django.db.models import Q, QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch
from cortex_review.batches.summary import describe_population
from cortex_review.common.text import count, listed
from cortex_review.reports.cohort import has_pictures
from cortex_review.reviews.models import FindingsList, StageVerdict
from cortex_review.reviews.outcomes import latest_reviews
from cortex_review.reviews.own_findings import latest_findings_reviews

_CONDITIONS = {
    "verdicts_seen": "after seeing other readers' verdicts on the examination",
    "report_seen": "after seeing the original report",
    "without_scan": "without the scan",
}


def methods_of(batch: Batch, study: Mapping[str, Any]) -> str:
    """`study` is the batch's `study_of`."""
    reviews = latest_reviews().filter(
        assignment__batch=batch, assignment__item__known__isnull=True, skip_reason=""
    )
    lists = latest_findings_reviews().filter(assignment__batch=batch)
    parts = (
        _sampling(batch, study["flow"]),
        _readers(study, reviews, lists),
        _findings(batch, lists) if lists.exists() else (),
        _reading(study["flow"], reviews) if reviews.exists() else (),
        _statistics(batch, study) if reviews.exists() else (),
        [f"Reading and analysis used CORTEX Review {version('cortex-review')}."],
    )
    return " ".join(sentence for part in parts for sentence in part)


def is_enriched(batch: Batch) -> bool:
    """Whether the traces that are read were picked because they are likely to be wrong."""
    picked = batch.of_conflicts or batch.criteria.get("flag") or batch.order == Batch.Order.RISK
    return bool(picked or batch.read == Batch.Read.FINDINGS_ONLY)


def material_of(batch: Batch, flow: Mapping[str, Any]) -> str:
    if has_pictures(batch):
        return f"{flow['scans']:,} {'picture or case' if flow['scans'] == 1 else 'pictures or cases'}"
    return f"{count(flow['scans'], 'scan')} of {count(flow['patients'], 'patient')}"


def _sampling(batch: Batch, flow: Mapping[str, Any]) -> Iterator[str]:
    population = describe_population(batch)
    if batch.sample:
        drawn = count(batch.sample, "trace" if batch.unit == Batch.Unit.TRACE else "scan")
        fields = listed([name.replace("_", " ") for name in batch.stratify])
        strata = f", stratified by {fields} with {batch.allocation} allocation" if fields else ""
        yield f"From the {population}, we drew {drawn} at random (seed {batch.seed}){strata}."
        if batch.per_scan:
            yield f"We took up to {count(batch.per_scan, 'trace')} from each scan."
    elif batch.top:
        yield f"From the {population}, we took those that automated checks ranked as likeliest to be wrong."
    else:
        yield f"We took the {population}, with no sampling."
    if batch.read == Batch.Read.FINDINGS_ONLY:
        yield "Any other trace of the same examinations could also be read."
    twice = f", with {flow['read_twice']:,} assigned to more than one reader" * bool(flow["read_twice"])
    yield f"The study held {count(flow['items'], 'trace')} on {material_of(batch, flow)}{twice}."
    if flow["pending"]:
        yield f"Reading was unfinished for {flow['pending']:,} of them."


def _readers(study: Mapping[str, Any], reviews: QuerySet[Any], lists: QuerySet[Any]) -> Iterator[str]:
    readers = User.objects.filter(
        Q(pk__in=reviews.values("reader")) | Q(pk__in=lists.values("assignment__reader"))
    )
    if not readers:
        yield "Nothing had been read."
        return
    years = sorted(one.years_of_experience for one in readers if one.years_of_experience is not None)
    about = sorted({one.specialty for one in readers if one.specialty})
    if years:
        span = count(years[0], "year") if years[0] == years[-1] else f"{years[0]} to {years[-1]} years"
        about.append(f"{span} of experience" + f", as stated by {len(years)}" * (len(years) < len(readers)))
    described = f" ({'; '.join(about)})" if about else ""
    yield f"The traces were read by {count(len(readers), 'reader')}{described}."
    admins = sum(one.is_admin for one in readers)
    elsewhere = f", though {admins} could see them elsewhere as an admin" * bool(admins)
    yield f"The reading screen did not show other readers' verdicts{elsewhere}."
    if known := study["flow"]["known"]:
        yield f"{count(known, 'calibration trace')} with known verdicts counted in no result."


def _conditions(reviews: QuerySet[Any], noun: str, more: Mapping[str, int]) -> Iterator[str]:
    seen = {how: reviews.filter(**{field: True}).count() for field, how in _CONDITIONS.items()} | dict(more)
    made = "; ".join(f"{number:,} {how}" for how, number in seen.items() if number)
    yield f"Readers submitted {count(reviews.count(), noun)}{f': {made}' if made else ''}."
    if never := [how for how, number in seen.items() if not number]:
        yield f"None was made {' or '.join(filter(None, [', '.join(never[:-1]), never[-1]]))}."


def _findings(batch: Batch, lists: QuerySet[Any]) -> Iterator[str]:
    every = batch.read == Batch.Read.FINDINGS_FIRST
    yield (
        "For each examination, readers first checked a list of the findings that software had read from its "
        f"traces. They were then given {'each' if every else 'only those in conflict with their answers'}, "
        "with conflicts marked and corrections proposed."
    )
    yield from _conditions(lists, "findings review", {})
    if settled := batch.findings_lists.filter(state=FindingsList.State.SETTLED).count():
        yield f"An adjudicator settled the findings of {count(settled, 'examination')}."


def _reading(flow: Mapping[str, Any], reviews: QuerySet[Any]) -> Iterator[str]:
    yield "Readers accepted, edited or rejected each stage of a trace, and gave a reason for every change."
    assisted = StageVerdict.objects.filter(review__in=reviews).exclude(assisted="").values("review")
    helped = {
        "with automated flags on show": flow["flags_shown"],
        "with help from the reader's own findings or earlier verdicts": assisted.distinct().count(),
    }
    yield from _conditions(reviews, "review", helped)
    yield "Verifying a trace took the same text from all its readers, and rejecting it a rejection from each."
    if flow["disputed"] and not flow["adjudicated"]:
        yield f"Readers differed on {count(flow['disputed'], 'trace')}, and no dispute had been settled."
    if flow["adjudicated"]:
        own = f" ({flow['own_item']:,} by one who had read the trace)" * bool(flow["own_item"])
        yield (
            "Disputes went to an adjudicator, who saw the verdicts unnamed and shuffled. "
            f"Adjudication settled {count(flow['adjudicated'], 'trace')}{own}, "
            f"and {flow['disputed'] or 'none'} remained in dispute."
        )


def _statistics(batch: Batch, study: Mapping[str, Any]) -> Iterator[str]:
    yield "An error was a rejection, or an edit for any reason but wording."
    yield (
        "Error rates are unweighted shares of the settled traces that were read with their scan. "
        "A finding that was wrong in several traces of one examination counted as one distinct error, "
        "and software read from the text which finding that was."
    )
    if is_enriched(batch):
        yield "The traces read were chosen as likely to be wrong, so these rates overstate the dataset's."
    if estimate := study["estimate"]:
        gain = ", with automated signals as predictors" * (estimate["sound"] != estimate["plain"])
        yield (
            "The share of sound traces was estimated from every trace read, "
            f"weighted by its chance of being drawn{gain}. That estimate is of this dataset alone, "
            "so its interval, unlike those of the error rates, closes as the whole dataset is read."
        )
        yield from (f"Caution: {warning}" for warning in estimate["warnings"])
    unit = "picture or case" if has_pictures(batch) else "patient"
    yield f"Intervals are 95% and clustered by {unit}, by a modification of Korn and Graubard's method."
    if study["figures"]["agreement"]:
        yield (
            "Agreement between first reads is given as raw agreement, Gwet's AC1, kappa "
            "and Krippendorff's alpha, with intervals from 1,000 resamples of whole clusters."
        )
