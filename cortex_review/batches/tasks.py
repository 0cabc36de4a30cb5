"""What a worker does for batches. It loads every app's `tasks`."""

from cortex_review.batches.incomplete import delete_abandoned
from cortex_review.jobs.sweeper import chore

chore(delete_abandoned)
