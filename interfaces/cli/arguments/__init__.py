"""The commands and their arguments."""

from argparse import ArgumentParser

from wayhold.interfaces.cli.arguments import auditing, operating, reading, research, trips
from wayhold.interfaces.cli.arguments.commands import Commands


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="wayhold",
        description="Durable, constraint-safe trip planning and booking.",
        epilog="Exit status: 0 done, 1 failure, 2 bad or unclear input, 3 no valid trip.",
    )
    commands = Commands(root)
    for group in (trips, reading, auditing, operating, research):
        group.add(commands)
    return root
