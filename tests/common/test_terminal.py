"""File names and ids come from outside. They must not steer the terminal, or forge a line of output."""

import ast
import logging
import sys

import pytest
from django.core.management import call_command, load_command_class

from cortex_review.common.errors import UserError
from cortex_review.site import main
from cortex_review.site.logs import Discreet
from tests.support import ROOT, record, write_records

ODD = "a\x1b[2J\x9b\r\u2028\u202eb\nforged"


def is_harmless(output):
    lines = output.split("\n")
    return (
        "forged" in output
        and all(line.isprintable() for line in lines)
        and not any(line.startswith("forged") for line in lines)
    )


@pytest.mark.parametrize("fault", [UserError(f"{ODD} is empty."), OSError(2, "No such file", ODD + "\udc9b")])
def test_an_error(monkeypatch, fault):
    def fail():
        raise fault

    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    monkeypatch.setattr(sys, "argv", ["cortex-review", "doctor"])
    monkeypatch.setattr(main, "prepare_home", fail)
    with pytest.raises(SystemExit) as ended:
        main.main()
    assert is_harmless(ended.value.code)


def test_an_argument_too_many(capsys):
    with pytest.raises(SystemExit):
        load_command_class("cortex_review.operations", "backup").run_from_argv(["", "backup", "a.zip", ODD])
    assert is_harmless(capsys.readouterr().err)


def test_a_result(db, tmp_path, capsys):
    file = write_records(tmp_path / f"{ODD}.json", [record("t1"), {"id": ODD}])
    call_command("import_traces", file, "--dataset", "d")
    assert is_harmless(capsys.readouterr().out)


def test_the_log():
    assert is_harmless(Discreet().format(logging.makeLogRecord({"msg": "%s failed", "args": (ODD,)})))


def test_commands_give_their_lines_one_by_one_since_a_line_break_in_one_is_shown_as_text():
    faults = [
        f"{file.name}:{node.lineno}"
        for file in ROOT.glob("cortex_review/**/*.py")
        if "terminal.Command" in file.read_text()
        for statement in ast.walk(ast.parse(file.read_text()))
        if not isinstance(statement, ast.Expr)
        for node in ast.iter_child_nodes(statement)
        if (isinstance(node, ast.Constant) and "\n" in str(node.value))
        or (isinstance(node, ast.Attribute) and node.attr == "stderr")
    ]
    assert faults == []
