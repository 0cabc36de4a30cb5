"""A job that does nothing but say how its worker is set up, for the doctor."""

from django.utils.crypto import salted_hmac

from cortex_review.common.storage import shared_folder
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task


def key_mark() -> str:
    """The same in two processes only if their secret keys are."""
    return salted_hmac("doctor", "", algorithm="sha256").hexdigest()[:8]


@task(BULK)
def answer(attempt: Attempt, *, probe: str) -> dict[str, str | bool]:
    return {"key": key_mark(), "sees_files": (shared_folder("uploads") / probe / "probe").is_file()}
