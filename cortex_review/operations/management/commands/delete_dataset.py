from typing import Any

from cortex_review.operations.delete_command import DeleteCommand
from cortex_review.operations.deletion import Deletion
from cortex_review.traces.selectors import find_dataset


class Command(DeleteCommand):
    help = "Delete a dataset that has no reviews."

    def handle(self, name: str, **options: Any) -> None:
        self.delete_once_agreed(Deletion.of(find_dataset(name)), options)
