"""Flags that may be given only once. Left to itself, argparse silently keeps the last."""

from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any


class _Store(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: Any = None) -> None:
        setattr(namespace, self.dest, values)


class _Once(Action):
    parsing: Namespace | None = None

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: Any = None) -> None:
        if self.parsing is namespace:
            raise ArgumentError(self, "it was given more than once, and takes only one value")
        self.parsing = namespace
        super().__call__(parser, namespace, values, flag)


class _Value(_Once, _Store):
    pass


class _Switch(_Once, BooleanOptionalAction):
    pass


def refuse_repeats(parser: ArgumentParser) -> None:
    """Applies to the flags that are added afterwards."""
    parser.register("action", None, _Value)
    parser.register("action", BooleanOptionalAction, _Switch)
