"""`wayhold flex`."""

from argparse import Namespace
from collections.abc import Iterator

from wayhold.interfaces import travelplanner
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.research.flex.episodes import Episode, derive
from wayhold.research.flex.judging import EpisodeScore
from wayhold.research.flex.report import Figures, Report
from wayhold.research.flex.run import NotImported, run_episodes
from wayhold.research.travelplanner.score import BadScoreInput, find_database
from wayhold.service import Objective, Wayhold

PROGRESS_NOTICES = 20
ROW = "{:<19}{:>19}{:>8}{:>8}{:>11}{:>9}{:>9}{:>7}{:>8}"
HEADINGS = ("", "Passed", "Kept", "Afresh", "Satisfied", "Changed", "Unclear", "Unmet", "Turn")


async def flex(args: Namespace) -> Exit:
    try:
        episodes = derive(args.queries, args.seed, args.limit)
        if args.episodes:
            for episode in episodes:
                print_json(episode.line)
            return Exit.DONE
        report = await _run(episodes, args)
    except (BadScoreInput, NotImported) as error:
        notice(f"wayhold: {error}")
        return Exit.BAD_INPUT
    if args.format == "json":
        print_json(report, indent=2)
    else:
        print_lines(_lines(report))
    return Exit.DONE


async def _run(episodes: list[Episode], args: Namespace) -> Report:
    def progress(done: int) -> None:
        if done % (len(episodes) // PROGRESS_NOTICES + 1) == 0 or done == len(episodes):
            notice(f"{done:,} of {len(episodes):,} episodes")

    if not (database := args.database or find_database(args.queries)):
        cause = "no database/ folder is beside it: name one with --database"
        raise BadScoreInput(args.queries, None, cause)
    async with Wayhold.connect(notify=notice) as client:
        return await run_episodes(
            client,
            episodes,
            database,
            travelplanner.plan,
            objective=Objective(args.objective),
            at_once=args.at_once,
            progress=progress,
        )


def _lines(report: Report) -> Iterator[str]:
    yield ROW.format(*HEADINGS)
    yield from (_row(name, figures) for name, figures in report.groups.items())
    yield ""
    yield "Kept, Afresh: the items that a later turn keeps, and that planning afresh would."
    yield "Satisfied, Changed: later turns that the trip already met, and those that changed it."
    yield "Unclear, Unmet: turns that got a question, or had words that were not applied."
    yield "Turn: the median time of a later turn."
    if wishes := report.preferences:
        yield ""
        yield f"Preferences met: {wishes.met}, and {wishes.met_before} before they were told."
        yield f"Preferred meals: {wishes.meals}. {wishes.yielded_to_budget} yielded to the budget."
    if remarks := [line for score in report.episodes for line in _remarks(score)]:
        yield from ("", *remarks)
    yield ""
    yield (
        f"Objective {report.objective}, in {report.seconds:,.0f} s."
        f" Scored on a database with {report.flights:,} flights."
    )


def _row(name: str, figures: Figures) -> str:
    kept = (figures.kept, figures.kept_afresh)
    seconds = figures.later_turn_seconds
    return ROW.format(
        name.replace("_", " ").capitalize(),
        str(figures.final),
        *(f"{count / figures.items:.1%}" if figures.items else "-" for count in kept),
        f"{figures.already_satisfied}/{figures.later_turns}",
        figures.changed_needlessly,
        figures.unclear_turns,
        figures.turns_with_unmet_words,
        "-" if seconds is None else f"{seconds:.2f} s",
    )


def _remarks(score: EpisodeScore) -> Iterator[str]:
    where = f"Query {score.idx}, {score.scenario}"
    for number, turn in enumerate(score.turns, start=1):
        faults = [*turn.questions, *(f'Not applied: "{words}".' for words in turn.unmet)]
        if turn.no_trip:
            faults.append(turn.no_trip)
        if turn.change and turn.change.already_satisfied and turn.change.changed:
            faults.append("It changed a trip that already met it.")
        if faults:
            yield f'{where}, turn {number}: "{turn.text}" {" ".join(faults)}'
    if score.broken:
        yield f"{where} fails {', '.join(score.broken)}."
