from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from cortex_review.accounts.people import find_person
from cortex_review.batches.changes import change_batch, find_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.reviewers import reassign
from cortex_review.batches.serializers import BatchChangeSerializer, OptionsSerializer
from cortex_review.common import terminal
from cortex_review.common.errors import UserError
from cortex_review.common.flags import add_flags
from cortex_review.common.terminal import checked, names
from cortex_review.common.text import count
from cortex_review.operations.rename import rename_batch


class Command(terminal.Command):
    help = "Rename, pause or close a batch, move a reader's work, or change its settings."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("batch", metavar="NAME", type=terminal.text)
        parser.add_argument("--name", metavar="NEW", type=terminal.text, help="its new name")
        parser.add_argument("--state", choices=Batch.State.values)
        parser.add_argument(
            "--reviewers", metavar="A,B", type=names, help="the whole list of its readers from now on"
        )
        parser.add_argument(
            "--reassign", metavar="READER", type=terminal.text, help="release this reader's unfinished work"
        )
        parser.add_argument(
            "--to", metavar="READER", type=terminal.text, help="with --reassign, who gets that work"
        )
        terminal.add_json_flag(parser)
        add_flags(parser, "how it is read", OptionsSerializer, unsettable=True)

    @transaction.atomic
    def handle(self, to: str | None, **options: Any) -> None:
        batch, changes = find_batch(options["batch"]), checked(BatchChangeSerializer, options)
        if to and not options["reassign"]:
            raise UserError("--to needs --reassign, to say whose work it is.")
        if not changes and not options["reassign"]:
            raise UserError("Nothing was asked for. --help lists what can be changed.")
        work = {"moved": 0, "released": 0}
        if options["reassign"]:
            work = reassign(batch, find_person(options["reassign"]), find_person(to) if to else None, None)
        if "name" in changes:
            rename_batch(batch, changes.pop("name"), None)
        change_batch(batch, changes, None)
        summary = f"{batch.name} is {batch.state}{f', and due on {batch.due}' if batch.due else ''}."
        if options["reassign"]:
            summary += f" {count(work['moved'], 'trace')} moved, {work['released']:,} released."
        self.conclude(options, {"name": batch.name, "state": batch.state, **work}, summary)
