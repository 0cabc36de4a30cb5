from cortex_review.batches.changes import find_batch
from cortex_review.operations.delete_command import DeleteCommand


class Command(DeleteCommand):
    help = "Delete a batch that has no reviews."
    find = staticmethod(find_batch)
