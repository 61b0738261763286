"""The arguments of the commands that run and score benchmarks."""

from pathlib import Path

from wayhold.interfaces.cli.arguments.commands import Commands, positive
from wayhold.service import Objective


def add(commands: Commands) -> None:
    score = commands.add("score", "scoring.score", "score plans by TravelPlanner's metrics", "json")
    score.add_argument("plans", type=Path, metavar="PLANS")
    score.add_argument("--queries", type=Path, required=True, metavar="FILE")

    flex = commands.add(
        "flex", "flex.flex", "run and score queries told over several turns", "json"
    )
    add = flex.add_argument
    add("queries", type=Path, metavar="QUERIES", help="TravelPlanner's, as JSON Lines")
    add("--objective", choices=[*map(str, Objective)], default="best")
    add("--seed", type=int, default=0, help="chooses the wording, the preferences and the sample")
    add("--limit", type=positive, metavar="N", help="a sample of so many episodes")
    add("--at-once", type=positive, default=4, metavar="N", help="conversations (default: 4)")
    add("--episodes", action="store_true", help="only print them, as lines for `plan --batch`")

    for each in (score, flex):
        each.add_argument(
            "--database", type=Path, metavar="FOLDER", help="if not beside the queries"
        )
