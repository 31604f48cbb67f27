"""Reads gcov's JSON, and fails if too few of the branches in one folder were taken."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

Branch = tuple[str, int, int]


def count_branches(reports: Iterable[str], folder: Path) -> Counter[Branch]:
    """Sums over objects, each of which has its own copy of a header's inline functions."""
    counts: Counter[Branch] = Counter()
    for report in reports:
        for source in json.loads(report)["files"]:
            path = Path(source["file"]).resolve()
            if path.parent != folder:
                continue
            for line in source["lines"]:
                for index, branch in enumerate(line["branches"]):
                    counts[path.name, line["line_number"], index] += branch["count"]
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("least_percent", type=float)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    counts = count_branches(sys.stdin, folder)
    if not counts:
        sys.exit(f"coverage: gcov reported no branch in {folder}")
    missed = sorted(branch for branch, count in counts.items() if count == 0)
    for name, line, index in missed:
        print(f"{folder.name}/{name}:{line}: branch {index} is never taken")
    taken = len(counts) - len(missed)
    percent = 100 * taken / len(counts)
    print(f"coverage: {taken} of {len(counts)} branches in {folder.name}/ ({percent:.1f}%)")
    if percent < arguments.least_percent:
        sys.exit(f"coverage: that is below {arguments.least_percent:g}%")


if __name__ == "__main__":
    main()
