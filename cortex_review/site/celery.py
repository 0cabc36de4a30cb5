from celery import Celery

# Importing a module registers its tasks.
import cortex_review.exports.tasks
import cortex_review.operations.tasks
import cortex_review.reports.tasks
import cortex_review.reviews.tasks
import cortex_review.runs.importer
import cortex_review.scans.tasks
import cortex_review.scoring.tasks
import cortex_review.traces.importer  # noqa: F401

app = Celery("cortex_review")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
