"""The arguments of `wayhold audit`."""

from wayhold.interfaces.cli.arguments.commands import Commands


def add(commands: Commands) -> None:
    pass
