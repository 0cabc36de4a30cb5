from cortex_review.common.errors import UserError
from cortex_review.scans.models import SHOWABLE, Rendition, Scan
from cortex_review.scans.preparation import require_showable


def content_seen(
    scan: Scan, content: str, said_without: bool, may_lack: bool
) -> tuple[Rendition | None, bool]:
    """What was on screen, which a script need not say, and whether the text was judged alone."""
    rendition = Rendition.objects.filter(scan=scan, content=content).first() if content else None
    if content and rendition is None:
        raise UserError(f"scan_content does not name any version of {scan.name}.")
    without_scan = rendition is None and (said_without or scan.status not in SHOWABLE)
    if without_scan and not may_lack:
        require_showable(scan)
        raise UserError("This batch must be read with the scan on screen.")
    return rendition, without_scan
