"""What the stand-in supplier can do wrong, and when it does."""

import asyncio
import random
from collections import defaultdict
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from wayhold.trips.booking import Call
from wayhold.trips.offers import Cancellation


class Fault(StrEnum):
    """One that lasts ends after its rule's `seconds`, or when the stand-in is told to relent."""

    DROP_REQUEST = "drop_request"
    """Hangs up before anything is done."""
    DROP_REPLY = "drop_reply"
    """Hangs up after it is done."""
    DELAY_REQUEST = "delay_request"
    """Lasts. The call is carried out at the end, even if the caller has given up."""
    DELAY_REPLY = "delay_reply"
    """Lasts."""
    DUPLICATE = "duplicate"
    """The call arrives again, at once or after `seconds`. Never at a careless personality."""
    SERVER_ERROR = "server_error"
    """500, after it is done."""
    RATE_LIMIT = "rate_limit"
    """429, with the whole `seconds` as Retry-After."""
    PEND_THEN_CONFIRM = "pend_then_confirm"
    """Lasts."""
    PEND_THEN_REJECT = "pend_then_reject"
    """Lasts."""
    CHANGE_PRICE = "change_price"
    """Lasts. The offer moves by `percent`, for everyone but those who have a real hold."""
    CHANGE_TERMS = "change_terms"
    """Lasts. The offer goes on `terms`, likewise."""
    SELL_OUT = "sell_out"
    """Lasts. The offer is gone on the call's dates, likewise."""
    EXPIRE_HOLD = "expire_hold"
    """The key's live hold lapses just before the call."""
    OVERCHARGE = "overcharge"
    """By `percent`."""
    REFUSE_CANCEL = "refuse_cancel"
    WITHHOLD_REFUND = "withhold_refund"
    """Lasts."""


class Rule(BaseModel):
    """It fires only on a call where its fault makes a difference."""

    model_config = ConfigDict(extra="forbid")

    fault: Fault
    on: Call | Literal["search", "bookings"] | None = None
    offer: str | None = None
    times: int | None = Field(default=1, ge=1)
    """None is for ever."""
    rate: float = Field(default=1, ge=0, le=1)
    seed: int = 0
    seconds: float | None = Field(default=None, ge=0)
    percent: int = Field(default=10, gt=-100)
    terms: Cancellation = Cancellation()


class Mischief:
    def __init__(self, fired):
        self._fired = fired
        self._rules = defaultdict(list)
        self._lasting = {}

    def add(self, rule):
        # Dice of its own, so that adding one rule doesn't shift what another draws.
        dice = random.Random(f"{rule.seed} {rule.fault} {rule.on} {rule.offer}")
        rules = self._rules[rule.fault]
        rules.append((rule, dice))
        rules.sort(key=lambda each: each[0].times is None)

    def draw(self, fault, call):
        """The rule by which the fault strikes this call, if any does."""
        rules = self._rules[fault]
        for place, (rule, dice) in enumerate(rules):
            matches = rule.on in (None, call.name) and rule.offer in (None, call.offer)
            if matches and dice.random() < rule.rate:
                if rule.times == 1:
                    del rules[place]
                elif rule.times:
                    rule.times -= 1
                self._fired[fault] += 1
                call.faults.append(fault)
                return rule
        return None

    def at_end(self, rule, action):
        token, timer = object(), None
        if rule.seconds is not None:
            timer = asyncio.get_running_loop().call_later(rule.seconds, self._end, token)
        self._lasting[token] = (rule.fault, action, timer)

    async def wait_out(self, rule):
        ended = asyncio.Event()
        self.at_end(rule, ended.set)
        await ended.wait()

    def relent(self, faults=tuple(Fault)):
        for token in [token for token, (fault, *_) in self._lasting.items() if fault in faults]:
            self._end(token)

    def calm(self):
        self._rules.clear()
        self.relent()

    def _end(self, token):
        _, action, timer = self._lasting.pop(token)
        if timer:
            timer.cancel()
        action()
