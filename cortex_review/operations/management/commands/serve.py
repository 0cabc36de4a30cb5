from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from cortex_review.accounts.credentials import invite
from cortex_review.accounts.people import has_admin
from cortex_review.common import terminal
from cortex_review.operations.launcher import listen, run_site
from cortex_review.operations.locks import running


class Command(terminal.Command):
    help = "Run the web server and its workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="%(default)s by default")
        parser.add_argument("--no-workers", action="store_true", help="when `worker` runs elsewhere")

    def handle(self, **options: Any) -> None:
        with running():
            run_site(
                listen(options["host"], options["port"]), self.announce, workers=not options["no_workers"]
            )

    def announce(self, address: str) -> None:
        self.say(f"CORTEX Review is running at {address}")
        self.say(f"Its state is in {settings.HOME}. Ctrl+C stops it.")
        if not has_admin():
            self.say("", "There is no admin yet. Open this link to create one:")
            self.say("", f"  {address}{invite(None)}", "")
