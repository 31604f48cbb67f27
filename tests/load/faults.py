"""Usage: faults.py COMMAND...

Runs COMMAND, which is linked with faulty_stubs.c, once to list its calls for memory, and then with
each of them refused: alone, and with all that follow. Prints the counts as KEY=N on stderr, and
fails if a run ends in a way that is not allowed.

The index takes its nodes by the hundred. Of a row of like calls of calloc, only the first two, the
middle one and the last are refused, unless FAULTS=all.
A malloc below 1000 bytes is refused only as one that follows: those are for the runtime's names and
roots, and its start-up does not survive them all.
"""

import itertools
import os
import re
import resource
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

Run = subprocess.CompletedProcess[str]
ABORTED = -signal.SIGABRT
CLEAR_ERRORS = [
    (ABORTED, r"Fatal error: (out of|not enough) memory"),
    (ABORTED, r"Fatal error: cannot (allocate|initialize) "),
    (ABORTED, r"Fatal error: \w+ overflow"),
    # The runtime needs memory to name an exception that its own start-up raises.
    (2, r"Fatal error: exception (Out.of.memory|\(null\))"),
    (125, r"treealloc: the checker is out of memory"),
]


def run(**variables: str) -> Run:
    return subprocess.run(
        ["timeout", "-sKILL", os.environ.get("TREEALLOC_TEST_TIMEOUT", "120"), *sys.argv[1:]],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )


def faults_among(calls: list[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for call, row in itertools.groupby(calls):
        length = len(list(row))
        if re.fullmatch(r"malloc \d{1,3}", call):
            continue
        everything = os.environ.get("FAULTS") == "all" or not call.startswith("calloc")
        for place in range(length) if everything else {0, 1, length // 2, length - 1} - {length}:
            yield f"{call} {seen[call] + place + 1}"
        seen[call] += length


def outcome(result: Run, expected_output: str) -> str:
    if result.returncode == 0 and result.stdout == expected_output:
        if not re.search("^refused ", result.stderr, re.M):
            return "missed"  # a few calls depend on where the system puts things
        if "treealloc: cannot attach" in result.stderr:
            return "detached"
        return "unharmed" if "caught=0 " in result.stderr else "recovered"
    for status, message in CLEAR_ERRORS:
        if result.returncode == status and re.search(f"^{message}", result.stderr, re.M):
            return "checker_stopped" if status == 125 else "fatal"
    return "wrong"


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    reference = run()
    if reference.returncode != 0 or not reference.stdout.startswith("verified "):
        sys.exit(f"with no fault, status {reference.returncode}:\n{reference.stderr[-2000:]}")
    calls = re.findall(r"^called (\w+ \d+)", reference.stderr, re.M)
    plans = [{"FAULT": fault} for fault in faults_among(calls)]
    plans += [plan | {"FAULT_LASTS": "1"} for plan in plans]
    counts = Counter(calls=len(calls), runs=len(plans), missed=0, wrong=0)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for plan, result in zip(plans, pool.map(lambda plan: run(**plan), plans)):
            kind = outcome(result, reference.stdout)
            counts[kind] += 1
            counts[plan["FAULT"].split()[0]] += kind != "missed"
            if kind == "wrong":
                print(f"{plan}: status {result.returncode}\n{result.stdout}{result.stderr[:1000]}")
    print(*(f"{key}={count}" for key, count in counts.items()), file=sys.stderr)
    sys.exit(counts["wrong"] != 0)


main()
