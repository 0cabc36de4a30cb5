from cortex_review.operations.delete_command import DeleteCommand
from cortex_review.traces.selectors import find_dataset


class Command(DeleteCommand):
    help = "Delete a dataset that has no reviews."
    find = staticmethod(find_dataset)
