from typing import Any

from cortex_review.batches.changes import find_batch
from cortex_review.operations.delete_command import DeleteCommand
from cortex_review.operations.deletion import Deletion


class Command(DeleteCommand):
    help = "Delete a batch that has no reviews."

    def handle(self, name: str, **options: Any) -> None:
        self.delete_once_agreed(Deletion.of(find_batch(name)), options)
