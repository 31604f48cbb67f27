"""Instruction counts, which repeat exactly even on a noisy machine."""
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import process
from .allocators import Allocator
from .program import Job


@dataclass(frozen=True)
class Calls:
    """The calls from one line, with all that they ran."""

    caller: str
    callee: str
    count: int
    instructions: int


class Profile:
    """A Callgrind output file that has no compressed names or positions."""

    def __init__(self, text: str) -> None:
        self.calls: list[Calls] = []
        self._self_cost: Counter[str] = Counter()
        self._files: defaultdict[str, set[str]] = defaultdict(set)
        file = function = callee = ""
        pending_calls: int | None = None
        for line in text.splitlines():
            key, _, value = line.partition("=")
            if key in ("fl", "fi", "fe"):
                file = value
            elif key == "fn":
                function = _without_depth(value)
            elif key == "cfn":
                callee = _without_depth(value)
            elif key == "calls":
                pending_calls = int(value.split()[0])
            elif line[:1].isdecimal():
                # A line number, then a cost that is left out when it is 0.
                cost = sum(map(int, line.split()[1:2]))
                if pending_calls is None:
                    self._self_cost[function] += cost
                    self._files[function].add(file)
                else:
                    self.calls.append(
                        Calls(function, callee, pending_calls, cost))
                    pending_calls = None

    def calls_to(self, function: str) -> list[Calls]:
        return [each for each in self.calls if each.callee == function]

    def self_cost(self, wanted: Callable[[str], bool]) -> int:
        """The instructions of every function with code from a wanted file.

        A function counts whole, with what it inlines from other files.
        """
        return sum(cost for function, cost in self._self_cost.items()
                   if any(map(wanted, self._files[function])))


def _without_depth(function: str) -> str:
    return re.sub(r"'\d+$", "", function)


def profile(job: Job, allocator: Allocator,
            flags: Sequence[str] = ()) -> tuple[Profile, str, str]:
    """Run a job under stats=1: its profile, its output and its messages."""
    output = Path(f"callgrind.{allocator.name}.out")
    command = [
        process.require_tool("valgrind", "valgrind"), "--tool=callgrind",
        "--quiet", "--compress-strings=no", "--compress-pos=no",
        f"--callgrind-out-file={output}", *flags, *job.command(allocator)]
    settings = {**job.settings(allocator), "TREEALLOC_OPTIONS": "stats=1"}
    result = process.run(command, job.folder, settings)
    text = (job.folder / output).read_text(encoding="utf-8")
    return Profile(text), result.stdout, result.stderr
