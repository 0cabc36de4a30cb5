from typing import Any

from django.core.management import CommandParser

from cortex_review.accounts.credentials import INVITATION_DAYS, invite
from cortex_review.accounts.people import find_person
from cortex_review.accounts.second_factor import remove_second_factor
from cortex_review.cli import terminal


class Command(terminal.Command):
    help = "Print a link that sets a new password for someone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", type=terminal.text)
        parser.add_argument("--remove-second-factor", action="store_true", help="for someone who has lost it")
        terminal.add_json_flag(parser)

    def handle(self, name: str, **options: Any) -> None:
        link = terminal.site_address() + invite(person := find_person(name))
        if options["remove_second_factor"]:
            remove_second_factor(person, None)
        self.conclude(
            options, {"link": link}, f"This link works once, within {INVITATION_DAYS} days:\n{link}"
        )
