from typing import Any

from django.core.management import CommandParser

from cortex_review.accounts.credentials import INVITATION_DAYS, invite
from cortex_review.accounts.people import find_person
from cortex_review.accounts.second_factor import remove_second_factor
from cortex_review.common import terminal


class Command(terminal.Command):
    help = "Print a link that sets a new password for someone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", type=terminal.text)
        parser.add_argument("--remove-second-factor", action="store_true", help="for a lost phone")
        parser.add_argument(
            "--end-access", action="store_true", help="end their password, logins and tokens now"
        )
        terminal.add_json_flag(parser)

    def handle(self, name: str, **options: Any) -> None:
        link = terminal.site_address() + invite(person := find_person(name), None, options["end_access"])
        if options["remove_second_factor"]:
            remove_second_factor(person, None)
        meanwhile = (
            "Their old password, logins and tokens no longer work."
            if options["end_access"]
            else "Their password and logins work until the link is used. Their tokens go on working. "
            "To end them all now, add --end-access."
        )
        lines = [meanwhile, f"This link works once, within {INVITATION_DAYS} days:", link]
        self.conclude(options, {"link": link}, lines)
