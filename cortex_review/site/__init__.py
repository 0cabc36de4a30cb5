"""Settings, URLs, the Celery app and the entry point of the commands."""

import sys

# Before any module here imports what only Unix has.
if sys.platform == "win32":
    sys.exit("CORTEX Review runs on Linux and macOS. On Windows, install it inside WSL 2.")
