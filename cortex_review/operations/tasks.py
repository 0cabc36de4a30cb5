"""The job with which `doctor` asks a worker how it is set up."""

from django.utils.crypto import salted_hmac

from cortex_review.common.errors import UserError
from cortex_review.common.storage import shared_folder
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.language.vocabulary import vocabulary
from cortex_review.operations import housekeeping  # noqa: F401 (a worker runs its chores)


def key_fingerprint() -> str:
    """Two processes give the same fingerprint only if they have the same secret key."""
    return salted_hmac("doctor", "", algorithm="sha256").hexdigest()[:8]


def vocabulary_digest() -> str:
    """Empty if the operator's file is faulty."""
    try:
        return vocabulary().digest
    except UserError:
        return ""


@task(BULK)
def answer(attempt: Attempt, *, probe: str) -> dict[str, str | bool]:
    return {
        "key": key_fingerprint(),
        "sees_files": (shared_folder("uploads") / probe / "probe").is_file(),
        "vocabulary": vocabulary_digest(),
    }
