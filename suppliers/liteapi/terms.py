"""LiteAPI's cancellation tiers as Wayhold's one deadline and one fee, never the more generous."""

import datetime as dt
from collections.abc import Sequence

from wayhold.suppliers.liteapi.replies import Policies, Rate, Tier, money
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation

HOUR = dt.timedelta(hours=1)
FURTHEST_AHEAD_OF_GMT = 14 * HOUR
NO_REFUND = Cancellation()


def cancellation(rates: Sequence[Rate], total: Money, starts: dt.datetime) -> Cancellation:
    """Free until the first tier of any room that charges; then each room's highest charge."""
    deadlines, fee = [], 0
    for rate in rates:
        policies = rate.cancellation_policies
        if policies.refundable_tag != "RFN" or not policies.cancel_policy_infos:
            return NO_REFUND
        if charging := [tier for tier in policies.cancel_policy_infos if tier.amount]:
            deadlines.append(min(map(_deadline, charging)))
            fee += max(_charge(tier, total).minor for tier in charging)
        else:
            deadlines.append(max(map(_deadline, policies.cancel_policy_infos)))
            fee += total.minor
    return Cancellation(
        free_hours=max(0, -((min(deadlines) - starts.astimezone(dt.UTC)) // HOUR)),
        fee_percent=min(100, -(-100 * fee // total.minor)),
    )


def no_worse(offered: Cancellation, agreed: Cancellation | None) -> bool:
    agreed = agreed or NO_REFUND
    free_as_long = agreed.free_hours is None or (
        offered.free_hours is not None and offered.free_hours <= agreed.free_hours
    )
    return free_as_long and offered.fee_percent <= agreed.fee_percent


def charge_at(moment: dt.datetime | None, policies: Policies | None, price: Money) -> Money:
    """For a cancellation that is known to have cost something: all, unless a tier says less."""
    if moment is None or policies is None or policies.refundable_tag == "NRFN":
        return price
    passed = [tier for tier in policies.cancel_policy_infos or () if _deadline(tier) <= moment]
    latest = max(passed, key=_deadline, default=None)
    return _charge(latest, price) if latest and latest.amount else price


def _deadline(tier: Tier) -> dt.datetime:
    if tier.timezone.upper() in ("", "GMT", "UTC"):
        return tier.cancel_time
    return tier.cancel_time - FURTHEST_AHEAD_OF_GMT


def _charge(tier: Tier, price: Money) -> Money:
    if (tier.type, tier.currency) != ("amount", price.currency):
        return price
    return min(price, money(tier.amount, price.currency))
