"""The arguments of the commands that run and score benchmarks."""

from pathlib import Path

from wayhold.interfaces.cli.arguments.commands import Commands


def add(commands: Commands) -> None:
    score = commands.add("score", "scoring.score", "score plans by TravelPlanner's metrics", "json")
    score.add_argument("plans", type=Path, metavar="PLANS")
    score.add_argument("--queries", type=Path, required=True, metavar="FILE")
    score.add_argument("--database", type=Path, metavar="FOLDER", help="if not beside the queries")
