"""What builds up over months. Only what can be made again, and the record of old jobs, goes unasked."""

from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import ManyToOneRel, Sum
from django.utils import timezone

from cortex_review.common.errors import Conflict
from cortex_review.common.storage import files_in, shared_folder, size_of
from cortex_review.exports.models import Export
from cortex_review.jobs.models import Job
from cortex_review.jobs.sweeper import chore
from cortex_review.scans.image_sets import picture_path
from cortex_review.scans.models import Rendition, Scan
from cortex_review.traces.models import Import

EXPORT_DAYS, JOB_DAYS, BACKUPS_KEPT = 30, 90, 3
_ROWS_A_TURN = 500


@chore
def expire_export_files() -> None:
    """A download makes the file again."""
    old = Export.objects.filter(job__finished_at__lt=timezone.now() - timedelta(EXPORT_DAYS))
    for export in old.only("format", "job"):
        if Export.objects.filter(pk=export.pk, job=export.job_id).update(job=None):
            export.path.unlink(missing_ok=True)


@chore
def expire_jobs() -> None:
    """One that anything refers to stays, such as an import's with the records that it set aside."""
    old = Job.objects.filter(finished_at__lt=timezone.now() - timedelta(JOB_DAYS))
    for relation in Job._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            name = relation.field.name
            old = old.exclude(
                pk__in=relation.field.model._default_manager.exclude(**{name: None}).values(name)
            )
    Job.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:_ROWS_A_TURN])).delete()


def automatic_backups() -> list[Path]:
    """The newest comes first."""
    return sorted(Path(settings.HOME).glob("backups/before-*.zip"), key=lambda one: -one.stat().st_mtime)


def unused_pictures() -> list[str]:
    """Those that no scan has now, and that no review can have been made on."""
    stored = {Path(name).name for name in files_in(shared_folder("figures"))}
    sets = Scan.objects.filter(pictures__isnull=False)
    earlier = Rendition.objects.filter(scan__in=sets).values_list("layout__pictures", flat=True)
    for rows in (sets.values_list("pictures", flat=True), earlier):
        stored -= {one.get("file") for pictures in rows.iterator() for one in pictures or []}
    return sorted(name for name in stored if not name.startswith("."))


def remove_unused_pictures() -> int:
    """An import stores its pictures before anything refers to them, so none may be under way."""
    last = Import.objects.order_by("pk").last()
    unused = unused_pictures()
    for name in unused:
        if Import.objects.filter(complete=False).exists() or Import.objects.order_by("pk").last() != last:
            raise Conflict("An import is under way. Remove the unused pictures when it has finished.")
        picture_path(name).unlink(missing_ok=True)
    return len(unused)


def space_used() -> dict[str, int]:
    """In bytes. A bucket's pictures are left out, since each would take a request."""
    home = Path(settings.HOME)
    exports = shared_folder("exports")
    return {
        "the database": sum(map(size_of, home.glob("cortex-review.sqlite3*"))),
        "prepared scans": Scan.objects.aggregate(n=Sum("cached_bytes"))["n"] or 0,
        "export files": sum(
            size_of(exports / name) for name in files_in(exports) if not name.startswith(".")
        ),
        "pictures": sum(map(size_of, home.glob("figures/*/[!.]*"))),
        "automatic backups": sum(map(size_of, automatic_backups())),
    }
