import socket
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.errors import UserError
from cortex_review.demo.seed import seed_demo, seed_lidc
from cortex_review.operations.launcher import listen, run_site


class Command(terminal.Command):
    help = "Run the app on synthetic scans and invented traces, which are kept separate from real work."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, help="8000 by default, or any free port if that is taken")
        parser.add_argument("--scan", type=Path, metavar="PATH", help="LIDC-IDRI-0001, as DICOM or NIfTI")

    def handle(self, port: int | None, scan: Path | None, **options: Any) -> None:
        listener = _listener(port)
        self.note("Setting up the demo…")
        sign_ins = seed_demo()
        if scan:
            seed_lidc(scan)

        def announce(address: str) -> None:
            self.say("", f"The CORTEX Review demo is running at {address}", "")
            for role, username, password in sign_ins:
                self.say(f"  {role:<10}username: {username:<11}password: {password}")
            self.say("", "Its phantoms are synthetic and its traces invented. Ctrl+C stops it.")

        run_site(listener, announce)


def _listener(port: int | None) -> socket.socket:
    try:
        return listen("127.0.0.1", 8000 if port is None else port)
    except UserError:
        if port is not None:
            raise
        return listen("127.0.0.1", 0)
