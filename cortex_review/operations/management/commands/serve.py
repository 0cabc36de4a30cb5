from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from cortex_review.accounts.credentials import invite
from cortex_review.accounts.people import has_admin
from cortex_review.common import terminal
from cortex_review.operations.launcher import listen, run_site
from cortex_review.operations.locks import shared_lock


class Command(terminal.Command):
    help = "Run the web server and its workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (%(default)s)")
        parser.add_argument("--no-workers", action="store_true", help="start no workers; see `worker`")

    def handle(self, host: str, port: int, no_workers: bool, **options: Any) -> None:
        with shared_lock():
            run_site(listen(host, port), self.announce, workers=not no_workers)

    def announce(self, address: str) -> None:
        self.say(f"CORTEX Review is running at {address}")
        self.say(f"Its data is kept in {settings.HOME}. Ctrl+C stops it.")
        if not has_admin():
            self.say("", "There is no admin yet. Open this link to create one:")
            self.say("", f"  {address}{invite(None)}", "")
