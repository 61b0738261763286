"""What every group of commands is declared with."""

from argparse import ArgumentParser, ArgumentTypeError


class Commands:
    """The commands of the program, or the actions of one command."""

    def __init__(self, parent: ArgumentParser, metavar: str = "COMMAND") -> None:
        self._choices = parent.add_subparsers(required=True, metavar=metavar)

    def add(self, name: str, run: str, about: str, *formats: str) -> ArgumentParser:
        """`run` names a module of the command line, and a function in it."""
        command = self._choices.add_parser(name, help=about, description=about)
        command.set_defaults(run=run)
        if formats:
            command.add_argument("--format", choices=("text", *formats), default="text")
        return command

    def group(self, name: str, about: str) -> "Commands":
        return Commands(self._choices.add_parser(name, help=about, description=about), "ACTION")


def not_empty(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("is empty")
    return text


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)
