"""The entry point of both `cortex-review` and manage.py."""

import gc
import os
import sqlite3
import sys
from importlib.metadata import version
from typing import NoReturn

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from cortex_review.common.errors import Unavailable, UserError, first_line
from cortex_review.common.files import is_out_of_room
from cortex_review.common.home import home_folder, prepare_home
from cortex_review.common.text import printable

COMMANDS = (
    "demo",
    "serve",
    "worker",
    "import_traces",
    "change_dataset",
    "delete_dataset",
    "add_scans",
    "add_masks",
    "check_traces",
    "list_findings",
    "add_rubric",
    "score_traces",
    "import_run",
    "report_runs",
    "import_scores",
    "generate_traces",
    "add_user",
    "reset_password",
    "plan_study",
    "create_batch",
    "change_batch",
    "delete_batch",
    "needed_scans",
    "report_batch",
    "export_traces",
    "backup",
    "restore",
    "clean_up",
    "doctor",
)


def main() -> None:
    arguments = sys.argv[1:]
    os.environ["DJANGO_SETTINGS_MODULE"] = "cortex_review.site.settings"
    if arguments[:1] == ["demo"]:
        _keep_apart_from_real_work()
    try:
        if arguments == ["--version"]:
            print(version("cortex-review"))
        elif arguments in ([], ["help"], ["--help"], ["-h"]):
            _list_commands()
        else:
            prepare_home()
            _load()
            # The doctor has something to say when this fails.
            if arguments[0] in set(COMMANDS) - {"doctor"} and not {"--help", "-h"} & set(arguments):
                # It imports models, which only a loaded Django allows.
                from cortex_review.operations.upgrade import prepare_store

                prepare_store()
            execute_from_command_line(["cortex-review", *arguments])
    except (UserError, Unavailable) as fault:
        _fail(str(fault))
    except (DatabaseError, sqlite3.DatabaseError) as fault:
        _fail(f"the database cannot be used: {first_line(fault)}.")
    except OSError as fault:
        cause = "the disk is full" if is_out_of_room(fault) else fault.strerror or fault
        _fail(f"{fault.filename or ''}{': ' if fault.filename else ''}{cause}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _fail(cause: str) -> NoReturn:
    sys.exit(f"Error: {printable(cause)}")


def _load() -> None:
    """What is loaded now stays for good, so the garbage collector need never look through it."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _keep_apart_from_real_work() -> None:
    os.environ["CORTEX_REVIEW_HOME"] = str(home_folder() / "demo")
    ours = ("URL", "SECRET_KEY", "S3_BUCKET", "OIDC_URL", "REQUIRE_SECOND_FACTOR")
    for name in ("DATABASE_URL", "REDIS_URL", *(f"CORTEX_REVIEW_{name}" for name in ours)):
        os.environ.pop(name, None)


def _list_commands() -> None:
    django.setup()
    print("Usage: cortex-review COMMAND [--help]\n")
    for name in COMMANDS:
        print(f"  {name:<17}{load_command_class(get_commands()[name], name).help}")
    print(f"\nState is kept in {home_folder()}. Set CORTEX_REVIEW_HOME to move it.")
