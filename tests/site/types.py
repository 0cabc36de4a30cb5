"""Prints the UI's types, made from the OpenAPI schema. `make types` saves them."""

import io
import os
import subprocess
from pathlib import Path

import django
from django.core.management import call_command

FRONTEND = Path(__file__).parents[2] / "frontend"


def typescript():
    schema = io.StringIO()
    call_command("spectacular", format="openapi-json", validate=True, fail_on_warn=True, stdout=schema)
    command = ["node_modules/.bin/openapi-typescript", "--default-non-nullable=false"]
    return subprocess.check_output(command, input=schema.getvalue(), text=True, cwd=FRONTEND)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    print(typescript(), end="")
