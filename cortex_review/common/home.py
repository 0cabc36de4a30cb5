"""The folder that holds an installation's state."""

import os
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
