"""Compares the solver with the oracle on many seeds.

./run python -m tests.solver.campaign FIRST LAST [--step MINUTES] [--stops N ...]
"""

import argparse
import sys
import traceback
from collections import Counter

from tests.solver import checks, mending, revising
from tests.solver.worlds import world
from wayhold.trips import clock


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--step", type=int, default=360, help="minutes between a drive's starts")
    parser.add_argument("--stops", type=int, nargs="+", default=(1, 1, 2, 2, 2, 3))
    args = parser.parse_args()
    clock.DEPARTURE_STEP = args.step
    seen = Counter()
    for seed in range(args.first, args.last + 1):
        request, notepad = world(seed, args.stops)
        try:
            seen["with a trip"] += checks.is_exact(request, notepad, seed)
            seen["minimum budgets"] += checks.knows_the_minimum(request, notepad)
            seen["mended"] += mending.is_exact(request, notepad, seed).count("Solution")
            seen["overtaken"] += checks.is_exact_when_overtaken(request, notepad, seed)
            seen.update(f"revised: {each}" for each in revising.is_exact(request, notepad, seed))
            seen["explained"] += checks.is_explained(request, notepad) is not None
        except Exception:
            seen["failed"] += 1
            print(f"\nSeed {seed}: {traceback.format_exc()}", flush=True)
        print(f"\r{seed} {dict(seen)}", end="", file=sys.stderr, flush=True)
    print(file=sys.stderr)
    return bool(seen["failed"])


if __name__ == "__main__":
    sys.exit(main())
