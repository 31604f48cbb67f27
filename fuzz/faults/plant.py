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

from catalogue import FAULTS, Fault

SOURCE = Path(__file__).resolve().parents[2]
WORK = Path("build/faults")
COPY = WORK / "source"
SEEDS = WORK / "seeds"
HARNESS = "build/fuzz/freelist-afl"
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
    (SEEDS / "zeros").write_bytes(bytes(16))


def build() -> None:
    result = subprocess.run(["make", "-C", WORK, HARNESS], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stderr}the copy in {COPY} does not build")


def complaint(inputs: list[Path]) -> str | None:
    """What the harness says of the first of the inputs that fails."""
    try:
        result = subprocess.run(
            [WORK / HARNESS, *inputs], capture_output=True, text=True, timeout=HANG_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "hangs"
    if result.returncode == 0:
        return None
    reports = [line for line in result.stderr.splitlines() if line.startswith(("FAULT", "SUMM"))]
    return reports[0].partition(": ")[2] if reports else "crashes"


def fuzz(seconds: int) -> str | None:
    """What the fuzzer finds, starting from the trivial seed."""
    at_once = complaint([SEEDS / "zeros"])
    if at_once is not None:
        return at_once
    campaign = SOURCE / "fuzz/runner/campaign"
    findings = subprocess.run(
        [campaign, str(seconds), WORK / HARNESS, SEEDS, WORK / "findings"],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    if not findings:
        return None
    return complaint([Path(findings[0])]) or "fails only after other inputs"


def corpus_complaint() -> str | None:
    return complaint(sorted((COPY / "fuzz/freelist/corpus").iterdir()))


def try_fault(fault: Fault, seconds: int) -> bool:
    path = COPY / fault.path
    original = path.read_text()
    path.write_text(fault.planted_in(original))
    build()
    in_corpus = "no" if corpus_complaint() is None else "yes"
    start = time.monotonic()
    finding = fuzz(seconds)
    elapsed = time.monotonic() - start
    print(f"{fault.name:30}{in_corpus:8}{elapsed:7.1f}  {finding or 'NOT FOUND'}", flush=True)
    path.write_text(original)
    return finding is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each fault [60]")
    parser.add_argument("names", nargs="*", metavar="FAULT", help="the faults to plant [all]")
    arguments = parser.parse_args()
    unknown = set(arguments.names) - {fault.name for fault in FAULTS}
    if unknown:
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    if not Path("config.mk").exists():
        parser.error("there is no config.mk here; run configure first")
    faults = [fault for fault in FAULTS if fault.name in arguments.names or not arguments.names]

    os.environ.pop("MAKEFLAGS", None)
    copy_sources()
    build()
    false_alarm = corpus_complaint() or fuzz(CONTROL_SECONDS)
    if false_alarm is not None:
        sys.exit(f"the harness fails with no fault planted: {false_alarm}")

    print(f"{'fault':30}{'corpus':8}{'seconds':>7}  found from a trivial seed as", flush=True)
    found = sum(try_fault(fault, arguments.seconds) for fault in faults)
    print(f"The fuzzer found {found} of {len(faults)} faults.")
    sys.exit(0 if found == len(faults) else 1)


if __name__ == "__main__":
    main()
