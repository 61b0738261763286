"""Judges what Wayhold answered by the benchmark's own files and rules."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from wayhold.research.flex.conversing import Answer, Transcript
from wayhold.research.flex.details import Detail, Preference
from wayhold.research.flex.episodes import Scenario, Turn
from wayhold.research.travelplanner.files import table
from wayhold.research.travelplanner.queries import Query
from wayhold.research.travelplanner.rules import judge
from wayhold.research.travelplanner.sandbox import Sandbox, Venues
from wayhold.trips.value import Value


class Change(Value):
    """What a later turn did to the trip before it."""

    items: int
    kept: int
    """The same offer in the same slot of the same day, for however many travellers."""
    kept_afresh: int
    already_satisfied: bool
    changed: bool
    """Any reservation, time or price differs."""


class TurnScore(Value):
    text: str
    seconds: float
    questions: tuple[str, ...]
    unmet: tuple[str, ...]
    """The words of this turn that were not applied."""
    no_trip: str | None
    change: Change | None


class PreferenceScore(Value):
    asked: int
    before: int
    """How many such meals the trip had before it was asked, up to the number asked."""
    after: int
    unbudgeted: int
    """The same, for the request planned afresh with no budget."""


class EpisodeScore(Value):
    idx: int
    scenario: Scenario
    passed: bool
    broken: tuple[str, ...]
    """The rules that the last trip fails, and `party` if it is for another number of people."""
    turns: tuple[TurnScore, ...]
    preference: PreferenceScore | None


class Judge:
    def __init__(self, database: Path, transcripts: Sequence[Transcript] = ()) -> None:
        """The transcripts say which flights to keep in memory."""
        answers = (answer for each in transcripts for answer in each.answers)
        flown = {day.flight_number or "" for answer in answers for day in answer.days}
        self.sandbox = Sandbox(database, flown)
        self._menus: Venues[tuple[str, float]] = Venues()
        file = database / "restaurants" / "clean_restaurant_2022.csv"
        columns = ("Name", "City", "Cuisines", "Aggregate Rating")
        for _, (name, city, cuisines, rating) in table(file, *columns, whole_rows=True):
            known = rating.replace(".", "", 1).isdecimal()
            self._menus.add(name, city, (cuisines, float(rating) if known else 0))

    def score(self, transcript: Transcript) -> EpisodeScore:
        episode, answers = transcript.episode, transcript.answers
        broken = self._broken(episode.query, answers[-1])
        wish, preference = episode.turns[-1].tells, None
        if isinstance(wish, Preference):
            preference = PreferenceScore(
                asked=wish.times,
                before=self._meals(wish, answers[0]),
                after=self._meals(wish, answers[-1]),
                unbudgeted=self._meals(wish, transcript.unbudgeted or Answer()),
            )
        return EpisodeScore(
            idx=episode.query.idx,
            scenario=episode.scenario,
            # A trip that meets an unread turn by luck is no pass.
            passed=not (broken or answers[-1].no_trip or any(each.questions for each in answers)),
            broken=broken,
            turns=tuple(self._turns(transcript)),
            preference=preference,
        )

    def _turns(self, transcript: Transcript) -> Iterator[TurnScore]:
        before, afresh = Answer(), [Answer(), *transcript.afresh]
        for turn, answer, fresh in zip(
            transcript.episode.turns, transcript.answers, afresh, strict=False
        ):
            yield TurnScore(
                text=turn.text,
                seconds=round(answer.seconds, 3),
                questions=answer.questions,
                unmet=tuple(words for words in answer.unmet if words not in before.unmet),
                no_trip=answer.no_trip,
                change=self._change(turn, before, answer, fresh) if before.days else None,
            )
            before = answer

    def _change(self, turn: Turn, before: Answer, after: Answer, afresh: Answer) -> Change:
        satisfied = not self._broken(turn.so_far, before)
        if isinstance(turn.tells, Preference):
            satisfied &= self._meals(turn.tells, before) == turn.tells.times
        return Change(
            items=len(before.choices),
            kept=len(before.choices & after.choices),
            kept_afresh=len(before.choices & afresh.choices),
            already_satisfied=satisfied,
            changed=before.reservations != after.reservations,
        )

    def _broken(self, query: Query, answer: Answer) -> tuple[str, ...]:
        if not answer.days:
            return ("delivery",)
        verdicts = judge(query, answer.days, self.sandbox)
        # A plan's text doesn't say how many people it is for, so the 13 rules can't tell.
        verdicts[Detail.PARTY.value] = answer.travellers == query.people_number
        return tuple(rule for rule, passed in verdicts.items() if not passed)

    def _meals(self, wish: Preference, answer: Answer) -> int:
        meals = (meal for day in answer.days for meal in day.meals)
        menus = (menu for meal in meals for menu in self._menus.matching(meal)[:1])
        count = sum(
            (wish.cuisine or "") in kinds and stars >= wish.rating for kinds, stars in menus
        )
        return min(count, wish.times)
