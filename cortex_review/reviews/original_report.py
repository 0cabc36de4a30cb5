"""The report written for the scan at the time. A reader gets it only if their batch says so."""

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch
from cortex_review.common.errors import Conflict
from cortex_review.reviews.models import ReportSighting
from cortex_review.scans.ct_rate import report_sections
from cortex_review.scans.models import Scan


def has_seen_report(reader: User, scan: Scan) -> bool:
    return ReportSighting.objects.filter(reader=reader, examination=scan.examination).exists()


def has_report(assignment: Assignment) -> bool:
    return assignment.batch.report != Batch.Report.HIDE and bool(assignment.scan.report)


def open_report(assignment: Assignment, reader: User) -> list[dict[str, str]] | None:
    """The report, if the batch shows it or the reader has already asked for it."""
    if not has_report(assignment):
        return None
    shown = assignment.batch.report == Batch.Report.SHOW or has_seen_report(reader, assignment.scan)
    return reveal_report(assignment, reader) if shown else None


def reveal_report(assignment: Assignment, reader: User) -> list[dict[str, str]]:
    if not has_report(assignment):
        raise Conflict("There is no report to show for this trace.", "no_report")
    if ReportSighting.objects.get_or_create(reader=reader, examination=assignment.scan.examination)[1]:
        log_event(reader, "report_seen", assignment.scan.name, batch=assignment.batch.name)
    return report_sections(assignment.scan.report)
