"""The folder that holds an installation's state."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from cortex_review.common.files import written_whole

SECRET_FILE = "secret-key"


def home_folder() -> Path:
    chosen = os.environ.get("CORTEX_REVIEW_HOME")
    return (
        Path(chosen).expanduser().absolute() if chosen else user_data_path("cortex-review", appauthor=False)
    )


def stored_secret(home: Path) -> str:
    """Empty until a command has set the folder up."""
    return (home / SECRET_FILE).read_text().strip() if (home / SECRET_FILE).exists() else ""


def store_secret(home: Path, secret: str) -> None:
    with written_whole(home / SECRET_FILE) as file:
        os.fchmod(file.fileno(), 0o600)
        file.write(secret.encode())


@contextmanager
def setup_lock() -> Iterator[None]:
    """Commands that start together set the installation up one at a time."""
    with (home_folder() / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def prepare_home() -> None:
    home = home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "cache/scratch").mkdir(parents=True, exist_ok=True)
    with setup_lock():
        if not stored_secret(home):
            store_secret(home, secrets.token_urlsafe(50))
