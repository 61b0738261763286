"""Runs the command, and turns errors into messages."""

import asyncio
import io
import os
import sys
from argparse import Namespace
from importlib import import_module

from asyncpg import PostgresError
from pydantic import ValidationError

from wayhold import service
from wayhold.interfaces.cli.arguments import parser
from wayhold.interfaces.cli.output import Exit, notice
from wayhold.service.stack.errors import StackError

BAD_INPUT = (
    *(service.BadInventory, service.SettingsError, service.UnknownTrip),
    *(service.BadReport, service.BadRuling, service.Incomplete),
    *(service.BadQuery, service.Unreadable),
    *(FileNotFoundError, IsADirectoryError, NotADirectoryError, UnicodeDecodeError),
)
FAILURES = (
    *(OSError, PostgresError, StackError),
    *(service.BrokenChain, service.Refused, service.SchemaMismatch),
)


def run(args: Namespace) -> Exit:
    # Each command's module is loaded only when it runs, to keep start-up short.
    module, _, function = args.run.partition(".")
    try:
        return Exit(asyncio.run(getattr(import_module(f"{__package__}.{module}"), function)(args)))
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would flush stdout again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILURE
    except ValidationError as error:
        # The values themselves are left out, since they may be personal.
        for each in error.errors():
            where = ".".join(map(str, each["loc"]))
            wrong = "is not valid" if each["type"] == "string_pattern_mismatch" else each["msg"]
            notice(f"wayhold: {where}{': ' * bool(where)}{wrong.removeprefix('Value error, ')}")
        return Exit.BAD_INPUT
    except (*BAD_INPUT, *FAILURES) as error:
        notice(f"wayhold: {error}")
        return Exit.BAD_INPUT if isinstance(error, BAD_INPUT) else Exit.FAILURE


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.exit(run(parser().parse_args()))


if __name__ == "__main__":
    main()
