from argparse import BooleanOptionalAction

import pytest
from django.core.management import CommandError, get_commands, load_command_class

from cortex_review.site.main import COMMANDS


def parser_of(name):
    return load_command_class(get_commands()[name], name).create_parser("cortex-review", name)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_flag_that_takes_one_value_is_refused_the_second_time(name):
    djangos = load_command_class("django.core", "check").create_parser("", "").format_help()
    for action in parser_of(name)._actions:
        flag = next(iter(action.option_strings[-1:]), "")
        if isinstance(action, BooleanOptionalAction):
            twice = action.option_strings
        elif not flag or action.nargs == 0 or "Append" in type(action).__name__ or f"{flag} " in djangos:
            continue
        else:
            twice = [flag, str(next(iter(action.choices or ["1"])))] * 2
        with pytest.raises(CommandError, match=f"{flag}: it was given more than once"):
            parser_of(name).parse_args(twice)


def test_batches_and_their_order_of_precedence_may_be_repeated():
    given = "--batch a --batch b --batch c --prefer c --prefer a --out -"
    options = parser_of("export_traces").parse_args(given.split())
    assert (options.batch, options.prefer) == (["a", "b", "c"], ["c", "a"])
