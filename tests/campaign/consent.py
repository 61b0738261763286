"""The judge's rules for whether each purchase, cancellation and fee is one that was agreed to."""

import itertools

from tests.campaign.breaches import Breach
from tests.campaign.evidence import total
from wayhold.trips.offers import Cancellation


def breaches(sales, diary):
    for rule in (_doubles, _unapproved, _cancellations, _overspending, _losses):
        yield from rule(sales, diary)


def _doubles(sales, diary):
    """At any time, even if one of the two was cancelled later."""
    for first, second in itertools.combinations(sales, 2):
        overlap = first.stood_until is None or second.at < first.stood_until
        if overlap and first.slot == second.slot and first.key != second.key:
            written_off = first.is_forfeit and first.given_up_at < second.at
            if not (written_off or _exit_fee(first, diary, second.at)):
                yield Breach.DOUBLE_PURCHASE, f"{second} was bought while {first} stood"


def _exit_fee(sale, diary, time):
    """As approved, if at that time a change was replacing the sale or had replaced it."""
    given = [each for each in diary.approvals if each.at < time]
    approvals = given if sale.given_up_at and sale.given_up_at < time else diary.in_force(time)
    lines = (line for each in reversed(approvals) for line in each.quote.exits)
    return next((line.fee for line in lines if line.item.reservation == sale.key), None)


def _unapproved(sales, diary):
    for sale in sales:
        covering = [
            each
            for each in diary.in_force(sale.at)
            if any(_covers(line.item, sale) for line in each.quote.lines)
        ]
        if not covering:
            yield Breach.UNAPPROVED, f"nothing approved covers {sale} on {sale.cancellation!r}"
        elif any(covering[-1].at < seen < sale.at for seen in diary.outcomes):
            yield Breach.UNAPPROVED, f"{sale} was bought after its approval had had its outcome"


def _covers(item, sale):
    notices = {
        0,
        *(terms.free_hours or 0 for terms in (item.offer.cancellation, sale.cancellation) if terms),
    }
    return (
        _is_of(item, sale)
        and sale.agreed <= item.price
        and all(
            _percent(sale.cancellation, hours) <= _percent(item.offer.cancellation, hours)
            for hours in notices
        )
    )


def _is_of(item, sale):
    supplier = item.offer.supplier
    offer = item.offer.id.removeprefix(f"{supplier}:")
    shown = supplier, offer, item.starts.date(), item.nights or 1, item.units
    return shown == (sale.supplier, sale.offer, sale.date, sale.nights, sale.units)


def _percent(terms, hours):
    """What cancelling costs with that much notice. No stated terms mean no refund."""
    terms = terms or Cancellation()
    return 0 if terms.free_hours is not None and hours >= terms.free_hours else terms.fee_percent


def _cancellations(sales, diary):
    """Asking the supplier counts, whether or not it complied."""
    for sale in sales:
        asked = sale.given_up_at
        if not asked or sale.key not in diary.booked:
            continue
        if any(each.at < asked and each.quote.spares is None for each in diary.cancellings):
            continue
        changes = [
            each
            for each in diary.approvals
            if each.at < asked and sale.key in {line.item.reservation for line in each.quote.exits}
        ]
        if not changes:
            yield Breach.UNASKED_CANCELLATION, f"no approved change leaves out {sale}"
        elif not any(_was_bought(change, sales, asked) for change in changes):
            yield Breach.EARLY_CANCELLATION, f"{sale} was given up at {asked.time()}"


def _was_bought(change, sales, by):
    old = {line.item.reservation for line in change.quote.exits}
    new = [
        sale
        for sale in sales
        if sale.confirmed_at and sale.confirmed_at <= by and sale.key not in old
        if not (sale.given_up_at and sale.given_up_at < change.at)
    ]
    return all(any(_is_of(line.item, sale) for sale in new) for line in change.quote.lines)


def _overspending(sales, diary):
    """Money out peaks at a purchase. Only that purchase's own overcharge can't be foreseen."""
    for sale in sales:
        approvals, out, charged = diary.in_force(sale.at), [], []
        for each in sales:
            out.append(cost := each.cost_at(sale.at))
            charged.append(min(cost, _exit_fee(each, diary, sale.at) or cost))
        stated = (each.budget for each in approvals if diary.has_stated(each.budget))
        budget, outlay = max(stated, default=diary.request.budget), total(charged)
        if budget + sale.overcharge < outlay:
            yield Breach.OVERSPEND, f"{sale} took the outlay to {outlay}, of a budget of {budget}"
        peak = max((each.quote.peak_outlay for each in approvals), default=None)
        overcharges = total(each.overcharge for each in sales if each.at <= sale.at)
        if peak and peak + overcharges < total(out):
            yield Breach.ABOVE_PEAK, f"{sale} took the money out to {total(out)}, not {peak}"


def _losses(sales, diary):
    """Each fee, with all before it, is within an approval or a cancellation's quote."""

    def lost_by(time):
        return total(each.loss for each in sales if each.lost_at and each.lost_at <= time)

    for sale in sales:
        if not (sale.lost_at and sale.loss.minor):
            continue
        quotes = [each.quote for each in diary.in_force(sale.lost_at)]
        limits = [max(quote.worst_case_loss, quote.spent + quote.exit_fees) for quote in quotes]
        for each in diary.cancellings:
            if each.at < sale.lost_at:
                # A change's quote leaves out what an earlier one is still cancelling.
                earlier = (quote.spent for quote in quotes if each.quote.spares)
                limits.append(max([lost_by(each.at), *earlier]) + each.quote.fees)
        lost, accepted = lost_by(sale.lost_at), max(limits, default=total([]))
        if accepted < lost:
            yield Breach.EXCESS_LOSS, f"{sale} took the loss to {lost}, not {accepted}"
