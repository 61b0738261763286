"""The figures of a run."""

from collections.abc import Sequence
from statistics import median
from typing import Self

from wayhold.research.flex.episodes import Scenario
from wayhold.research.flex.judging import EpisodeScore
from wayhold.research.travelplanner.score import Tally
from wayhold.service import Objective
from wayhold.trips.value import Value

GROUPS = {
    "local_add": (Scenario.LOCAL_ADD,),
    "global_add": (Scenario.GLOBAL_ADD,),
    "two_turns": (Scenario.LOCAL_ADD, Scenario.GLOBAL_ADD),
    "local_then_global": (Scenario.LOCAL_THEN_GLOBAL,),
    "global_then_local": (Scenario.GLOBAL_THEN_LOCAL,),
    "three_turns": (Scenario.LOCAL_THEN_GLOBAL, Scenario.GLOBAL_THEN_LOCAL),
    "priority": (Scenario.PRIORITY,),
}


class Figures(Value):
    """Of some episodes."""

    final: Tally
    later_turns: int
    items: int
    """That the trips had before those turns."""
    kept: int
    kept_afresh: int
    already_satisfied: int
    changed_needlessly: int
    """Of the turns that were already satisfied."""
    unclear_turns: int
    turns_with_unmet_words: int
    first_turn_seconds: float
    later_turn_seconds: float | None
    """Medians."""

    @classmethod
    def of(cls, scores: Sequence[EpisodeScore]) -> Self:
        turns = [turn for score in scores for turn in score.turns]
        later = [turn.seconds for score in scores for turn in score.turns[1:]]
        changes = [turn.change for turn in turns if turn.change]
        return cls(
            final=Tally(passed=sum(score.passed for score in scores), of=len(scores)),
            later_turns=len(later),
            items=sum(each.items for each in changes),
            kept=sum(each.kept for each in changes),
            kept_afresh=sum(each.kept_afresh for each in changes),
            already_satisfied=sum(each.already_satisfied for each in changes),
            changed_needlessly=sum(each.already_satisfied and each.changed for each in changes),
            unclear_turns=sum(bool(turn.questions) for turn in turns),
            turns_with_unmet_words=sum(bool(turn.unmet) for turn in turns),
            first_turn_seconds=round(median(score.turns[0].seconds for score in scores), 3),
            later_turn_seconds=round(median(later), 3) if later else None,
        )


class Preferences(Value):
    """How far those of the priority task were met."""

    met: Tally
    met_before: Tally
    """By the trip as it was before they were told."""
    meals: Tally
    """Of those asked for."""
    yielded_to_budget: int
    """Preferences that a trip with no budget takes further."""

    @classmethod
    def of(cls, scores: Sequence[EpisodeScore]) -> Self | None:
        wishes = [score.preference for score in scores if score.preference]
        if not wishes:
            return None
        return cls(
            met=Tally(passed=sum(w.after == w.asked for w in wishes), of=len(wishes)),
            met_before=Tally(passed=sum(w.before == w.asked for w in wishes), of=len(wishes)),
            meals=Tally(passed=sum(w.after for w in wishes), of=sum(w.asked for w in wishes)),
            yielded_to_budget=sum(w.unbudgeted > w.after for w in wishes),
        )


class Report(Value):
    objective: Objective
    groups: dict[str, Figures]
    """By scenario and by number of turns. One with no episodes is left out."""
    preferences: Preferences | None
    flights: int
    """How many the database has. Scores on part of the official file say so."""
    seconds: float
    """For all the conversations, and for planning afresh."""
    episodes: tuple[EpisodeScore, ...]

    @classmethod
    def of(
        cls, scores: Sequence[EpisodeScore], objective: Objective, flights: int, seconds: float
    ) -> Self:
        groups = {
            name: Figures.of(some)
            for name, scenarios in GROUPS.items()
            if (some := [score for score in scores if score.scenario in scenarios])
        }
        return cls(
            objective=objective,
            groups=groups,
            preferences=Preferences.of(scores),
            flights=flights,
            seconds=round(seconds, 1),
            episodes=tuple(scores),
        )
