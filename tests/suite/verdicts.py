"""What the logs of OCaml's test suite say, and whether that is acceptable."""
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

_VERDICT = re.compile(r"=> (passed|skipped|n/a|failed|unexpected error)")
# OCaml 4 gives a verdict on each step of a test. OCaml 5 gives one on the whole
# test, and lists the steps of one that has failed in lines that start so.
_STEP_OF_FAILURE = re.compile(r" with (line \d|default )")
# These are linked once, so they stay on _tree when another variant is tested.
_COMPILERS = ("ocamlc.opt", "ocamlopt.opt", "ocamllex.opt")


@dataclass
class Tally:
    """The sum over the folders that were run on one variant."""
    variant: str
    exceptions: dict[str, str]
    passed: int = 0
    skipped: int = 0
    processes: Counter[str] = field(default_factory=Counter)
    excepted: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def _fail(self, name: str, what: str) -> None:
        if name in self.exceptions:
            self.excepted.append(f"{name} {what}: {self.exceptions[name]}")
        else:
            self.failures.append(f"{name} {what}")

    def add(self, folder: str, status: int, log: str, witness: str) -> None:
        """Count one folder, from its log and its witness's lines."""
        passed_before = self.passed
        tests = re.findall(r"^ \.\.\. testing '([^']*)'(.*?)(?=^ \.\.\. |\Z)",
                           log, re.MULTILINE | re.DOTALL)
        for file, rest in tests:
            if _STEP_OF_FAILURE.match(rest):
                continue
            verdict = _VERDICT.search(rest)
            word = verdict[1] if verdict else "no verdict"
            if word == "passed":
                self.passed += 1
            elif word in ("skipped", "n/a"):
                self.skipped += 1
            else:
                step = " ".join(rest.partition("=>")[0].split()[:3])
                self._fail(f"{folder}/{file}",
                           f"{step}: {word}" if step else word)
        if status != 0 or not tests:
            self.failures.append(f"{folder} could not be run")

        # The driver itself is an OCaml program, and proves nothing.
        lines = [line.partition(" ") for line in witness.splitlines()]
        seen = Counter(
            runtime for runtime, _, program in lines
            if program != "ocamltest.opt" and not (
                runtime == "_tree" != self.variant and program in _COMPILERS))
        self.processes += seen
        for runtime in sorted(seen.keys() - {self.variant}):
            self._fail(folder, f"ran {seen[runtime]} times on {runtime}")
        if self.passed > passed_before and seen[self.variant] == 0:
            self._fail(folder, f"ran nothing on {self.variant}")

    def summary(self) -> str:
        processes = ", ".join(f"{count} on {runtime}" for runtime, count
                              in self.processes.most_common())
        return "\n".join([
            *(f"excepted: {line}" for line in self.excepted),
            *(f"FAILED: {line}" for line in self.failures),
            f"OCaml processes: {processes or 'none'}",
            f"{self.variant}: {self.passed} passed, {len(self.failures)} "
            f"failed, {self.skipped} skipped"])


def read_exceptions(path: Path, variant: str) -> dict[str, str]:
    """The reason for each test or folder that may fail on this variant."""
    rows = [line.split(maxsplit=2) for line in path.read_text().splitlines()
            if line and not line.startswith("#")]
    return {name: reason for variants, name, reason in rows
            if variant in variants.split(",")}
