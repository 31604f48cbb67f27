"""Plants faults one at a time in a copy of the sources, and fails unless the fuzzer finds each.

Run it in a configured build directory. The fuzzer starts from 16 zero bytes. Whether the committed
corpus shows the fault with no fuzzing at all is reported beside that.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from catalogue import FUZZED_FAULTS, Fault

SOURCE = Path(__file__).resolve().parents[2]
WORK = Path("build/faults")
COPY = WORK / "source"
SEEDS = WORK / "seeds"
FOUND = WORK / "found"
MAKEFILE = """\
SRC := source
include config.mk
include source/integration/build/rules.mk
include source/integration/build/runtimes.mk
include source/fuzz/fuzz.mk
"""
HANG_SECONDS = 10
CONTROL_SECONDS = 5


def copy_sources() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    for folder in ("alloc", "checker", "fuzz", "integration"):
        shutil.copytree(SOURCE / folder, COPY / folder)
    shutil.copy("config.mk", WORK)
    (WORK / ".ocamllib").symlink_to(Path(".ocamllib").resolve())
    (WORK / "Makefile").write_text(MAKEFILE)
    SEEDS.mkdir()
    FOUND.mkdir()
    (SEEDS / "zeros").write_bytes(bytes(16))


def program_of(harness: str) -> Path:
    return WORK / f"build/fuzz/{harness}-afl"


def build(harness: str) -> None:
    goal = program_of(harness).relative_to(WORK)
    result = subprocess.run(["make", "-C", WORK, goal], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stderr}the copy in {COPY} does not build")


def complaint(harness: str, inputs: list[Path]) -> str | None:
    """What the harness says of the first of the inputs that fails."""
    try:
        result = subprocess.run(
            [program_of(harness), *inputs], capture_output=True, text=True, timeout=HANG_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "hangs"
    if result.returncode == 0:
        return None
    reports = [line for line in result.stderr.splitlines() if line.startswith(("FAULT", "SUMM"))]
    return reports[0].partition(": ")[2] if reports else "crashes"


def fuzz(harness: str, seconds: int, name: str) -> str | None:
    """What the fuzzer finds, starting from the trivial seed. The input is kept as FOUND/name."""
    at_once = complaint(harness, [SEEDS / "zeros"])
    if at_once is not None:
        return at_once
    campaign = SOURCE / "fuzz/runner/campaign"
    findings = subprocess.run(
        [campaign, str(seconds), program_of(harness), SEEDS, WORK / "findings"],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    if not findings:
        return None
    shutil.copy(findings[0], FOUND / name)
    return complaint(harness, [FOUND / name]) or "fails only after other inputs"


def corpus_complaint(harness: str) -> str | None:
    return complaint(harness, sorted((COPY / f"fuzz/{harness}/corpus").iterdir()))


def try_fault(harness: str, fault: Fault, seconds: int) -> bool:
    path = COPY / fault.path
    original = path.read_text()
    path.write_text(fault.planted_in(original))
    build(harness)
    in_corpus = "no" if corpus_complaint(harness) is None else "yes"
    start = time.monotonic()
    finding = fuzz(harness, seconds, fault.name)
    elapsed = time.monotonic() - start
    print(f"{fault.name:30}{in_corpus:8}{elapsed:7.1f}  {finding or 'NOT FOUND'}", flush=True)
    path.write_text(original)
    return finding is not None


def try_faults(harness: str, faults: list[Fault], seconds: int) -> int:
    """Returns how many the fuzzer finds."""
    build(harness)
    false_alarm = corpus_complaint(harness) or fuzz(harness, CONTROL_SECONDS, "no-fault")
    if false_alarm is not None:
        sys.exit(f"the harness {harness} fails with no fault planted: {false_alarm}")
    heading = f"fault for {harness}"
    print(f"{heading:30}{'corpus':8}{'seconds':>7}  found from a trivial seed as", flush=True)
    return sum(try_fault(harness, fault, seconds) for fault in faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each fault [60]")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a fault, or a harness [all]")
    arguments = parser.parse_args()
    names = set(arguments.names or FUZZED_FAULTS)
    known = {fault.name for faults in FUZZED_FAULTS.values() for fault in faults}
    unknown = names - known - set(FUZZED_FAULTS)
    if unknown:
        parser.error(f"no such fault or harness: {', '.join(sorted(unknown))}")
    if not Path("config.mk").exists():
        parser.error("there is no config.mk here; run configure first")

    os.environ.pop("MAKEFLAGS", None)
    copy_sources()
    planted = found = 0
    for harness, faults in FUZZED_FAULTS.items():
        chosen = [fault for fault in faults if names & {harness, fault.name}]
        if chosen:
            planted += len(chosen)
            found += try_faults(harness, chosen, arguments.seconds)
    print(f"The fuzzer found {found} of {planted} faults.")
    sys.exit(0 if found == planted else 1)


if __name__ == "__main__":
    main()
