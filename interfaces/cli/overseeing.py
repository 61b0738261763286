"""`wayhold attention`, `resolve`, `spending` and `reconcile`."""

from argparse import Namespace
from collections.abc import Iterator

from wayhold.interfaces import wording
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import Case, Money, Ruling, SpendingControls, Wayhold
from wayhold.trips.attention import EXPLANATIONS, FINDINGS


async def attention(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        cases = await client.operator.attention()
    if args.format == "json":
        print_json(cases, indent=2)
    elif cases:
        print_lines(line for case in cases for line in _case(case))
    else:
        notice("Nothing needs attention.")
    return Exit.DONE


async def resolve(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        case = await client.operator.case(args.case)
        amount = None
        if args.amount is not None and case.at_risk:
            amount = Money.of(args.amount, case.at_risk.currency)
        ruling = Ruling(
            finding=args.finding, reason=args.reason, amount=amount, reference=args.reference
        )
        settled = await client.operator.resolve(args.case, ruling)
    if not settled:
        notice(
            "Recorded. Wayhold was still resending this purchase. It has stopped, and is closing"
            " the key. If the case stays listed, ask the supplier once more and resolve it again."
        )
    else:
        notice(f"Recorded. See `wayhold show {case.trip}`." if case.trip else "Recorded.")
    return Exit.DONE


async def spending(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        operator = client.operator
        match args.action:
            case "stop":
                await operator.stop_spending(args.reason)
            case "start":
                await operator.start_spending(args.reason)
            case "allow":
                await operator.allow(args.supplier, args.reason)
            case "forbid":
                await operator.forbid(args.supplier, args.reason)
            case "vouch":
                await operator.vouch(args.reason)
        _show(await operator.spending(), args)
    return Exit.DONE


async def reconcile(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        controls = await client.operator.reconcile()
    _show(controls, args)
    return Exit.FAILURE if controls.obstacle else Exit.DONE


def _case(case: Case) -> Iterator[str]:
    subject = " at ".join(filter(None, (case.name, case.supplier)))
    nobody = "No trip" if case.id else "All trips"
    yield f"{f'Trip {case.trip}' if case.trip else nobody}: {EXPLANATIONS[case.concern]}."
    if subject:
        yield f"  {subject}, key {case.key}, reference {case.reference or 'unknown'}"
    deadline = wording.moment(case.deadline) if case.deadline else "none"
    yield (
        f"  At risk: {case.at_risk or 'unknown'}. Since {wording.moment(case.since)}."
        f" Next deadline: {deadline}."
    )
    if case.note:
        yield f"  {case.note}"
    if case.id:
        yield f"  wayhold resolve {case.id} --as {'|'.join(FINDINGS[case.concern])} --reason …"


def _show(controls: SpendingControls, args: Namespace) -> None:
    if args.format == "json":
        print_json(controls, indent=2)
        return
    state = "on" if controls.reconciled else "waiting for the reconciler"
    lines = [
        f"Spending is {'stopped' if controls.stopped else state}.",
        f"Outside suppliers that may be bought from: {', '.join(controls.allowed) or 'none'}.",
    ]
    if controls.tried:
        met = controls.obstacle or "it read every supplier's books"
        lines.append(f"The reconciler last ran at {wording.moment(controls.tried)}: {met}.")
    for each in controls.decisions:
        why = f": {each.reason}" if each.reason else ""
        lines.append(f"  {wording.moment(each.time)}  {each.actor} {each.decision}{why}")
    print_lines(lines)
