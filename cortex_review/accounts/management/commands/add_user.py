from typing import Any

from django.core.management import CommandParser

from cortex_review.accounts.credentials import INVITATION_DAYS, invite, issue_token
from cortex_review.accounts.models import Role
from cortex_review.accounts.people import add_person
from cortex_review.accounts.serializers import ExperienceSerializer
from cortex_review.common import terminal
from cortex_review.common.terminal import checked


class Command(terminal.Command):
    help = "Add a person, and print the link that sets their password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", type=terminal.text)
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--token", action="store_true", help="also print an API token, as the last line")
        parser.add_argument("--specialty", type=terminal.text, metavar="TEXT", help="for the study report")
        parser.add_argument(
            "--years", dest="years_of_experience", type=int, metavar="N", help="years of experience"
        )
        terminal.add_json_flag(parser)

    def handle(self, name: str, role: str, **options: Any) -> None:
        user = add_person(name, role, **checked(ExperienceSerializer, options))
        result = {"username": user.username, "role": role, "link": terminal.site_address() + invite(user)}
        summary = [
            f"Added {user.username} as {role}. This link sets their password, once, "
            f"within {INVITATION_DAYS} days:",
            result["link"],
        ]
        if options["token"]:
            result["token"] = issue_token(user)
            summary += ["Their API token, which is not shown again:", result["token"]]
        self.conclude(options, result, summary)
