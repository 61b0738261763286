"""`wayhold score`."""

from argparse import Namespace

from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines


async def score(args: Namespace) -> Exit:
    from wayhold.research.travelplanner.score import BadScoreInput, find_database, score_files

    args.queries.stat()
    database = args.database or find_database(args.queries)
    if database is None:
        notice(f"wayhold: no database/ folder is beside {args.queries}: name it with --database")
        return Exit.BAD_INPUT
    try:
        report = score_files(args.plans, args.queries, database)
    except BadScoreInput as error:
        notice(f"wayhold: {error}")
        return Exit.BAD_INPUT
    if args.format == "json":
        print_json(report, indent=2)
        return Exit.DONE
    rates = {
        "Delivery rate": report.delivery,
        "Commonsense, micro": report.commonsense_micro,
        "Commonsense, macro": report.commonsense_macro,
        "Hard, micro": report.hard_micro,
        "Hard, macro": report.hard_macro,
        "Final pass rate": report.final,
    }
    print_lines(
        [
            *(f"{name:<20}{tally}" for name, tally in rates.items()),
            "",
            *(f"  {name:<18}{tally}" for name, tally in report.rules.items()),
            "",
            f"Scored on a database with {report.flights:,} flights.",
            *report.notes,
        ]
    )
    return Exit.DONE
