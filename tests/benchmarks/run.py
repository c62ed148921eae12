"""Times beltbook beside the peers that are installed, and prints the ratios, worst first.

python tests/benchmarks/run.py            # the work that has a target
python tests/benchmarks/run.py --wide     # and everything else; needs 4 GB
python tests/benchmarks/run.py --build    # and building the standard set
"""

import argparse

import siblings
import targets
from timing import duration


def ratio(speedup):
    factor = max(speedup, 1 / speedup)
    shown = f"{factor:,.0f}" if factor >= 100 else f"{factor:.3g}"
    return f"{shown}× faster" if speedup >= 1 else f"{shown}× the time"


def report(rows):
    print("\n| Work | Time | Peer | Peer's time | Ratio | Target |\n|---|---|---|---|---|---|")
    for row in sorted((row for row in rows if row.peer_seconds), key=lambda row: row.margin):
        verdict = ratio(row.target) + (", MISSED" if row.margin < 1 else "") if row.target else ""
        times = duration(row.seconds), row.peer, duration(row.peer_seconds), ratio(row.speedup)
        print("|", " | ".join([row.work, *times, verdict]), "|")
    for row in rows:
        if not row.peer_seconds:
            print(f"| {row.work} | {duration(row.seconds)} | {row.peer} | not installed | | |")


def main():
    groups = {group.__name__: group for group in (*targets.GROUPS, targets.build, *siblings.GROUPS)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--build", action="store_true")
    parser.add_argument(
        "--only", nargs="+", choices=groups, metavar="GROUP", help=", ".join(groups)
    )
    args = parser.parse_args()
    if args.only:
        report([row for name in args.only for row in groups[name]()])
        return
    report([row for group in targets.GROUPS + [targets.build] * args.build for row in group()])
    if args.wide:
        report([row for group in siblings.GROUPS for row in group()])


if __name__ == "__main__":
    main()
