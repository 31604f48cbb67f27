"""What `treealloc time` costs, and whether its GC share agrees with perf's."""
import json
import re
from collections.abc import Sequence
from pathlib import Path

from harness import catalogue, process, report
from harness.errors import BenchError
from harness.options import Options
from harness.report import Target, at_most

# The share of each workload's size that keeps a run of bytecode to seconds.
_BYTECODE_SHARE = 0.5

# A sample of perf is the collector's if one of these is on its stack. The marker is named
# because its frame is larger than the part of the stack that perf copies, which hides its callers.
_COLLECTOR = re.compile(
    r"\s(caml_(empty_minor_heap|major_collection_slice|finish_major_cycle|compact_heap"
    r"|final_do_calls|alloc_shr|stw_empty_minor_heap|try_empty_minor_heap|finish_marking"
    r"|finish_sweeping)|bf_allocate|major_collection_slice|stw_cycle_all_domains"
    r"|do_some_marking)")
_SAMPLES_PER_S = 2000


def _instructions(before: Sequence[str], command: Sequence[str], folder: Path) -> int:
    """What `command` itself runs, without its children, when `before` starts it."""
    counter = [process.require_tool("valgrind", "valgrind"), "--tool=cachegrind", "--cache-sim=no",
               "--cachegrind-out-file=timer.cachegrind"]
    process.run([*before, *counter, *command], folder)
    summary = (folder / "timer.cachegrind").read_text(encoding="utf-8").rpartition("summary:")[2]
    return int(summary)


def _measured_share(folder: Path) -> float:
    measured = json.loads((folder / "timer.json").read_text(encoding="utf-8"))
    if measured["processes"] != 1 or measured["gc_share"] is None:
        raise BenchError(f"{folder.name} was not measured: {measured['notes']}")
    return 100 * float(measured["gc_share"])


def _costs(time: Sequence[str], command: Sequence[str], folder: Path) -> tuple[float, float]:
    """The percentages that the module and the command add to the program's instructions."""
    alone = _instructions([], command, folder)
    timed = _instructions([*time, "--json", "timer.json"], command, folder)
    _measured_share(folder)
    return 100 * (timed / alone - 1), 100 * _instructions([], [*time, *command], folder) / alone


def _shares(time: Sequence[str], command: Sequence[str], folder: Path) -> tuple[float, float]:
    """Our GC share and perf's, of one and the same run."""
    perf = process.require_tool("perf", "linux-perf")
    process.run([perf, "record", "--quiet", "--no-buildid", "-e", "cpu-clock", "-F",
                 str(_SAMPLES_PER_S), "--call-graph", "dwarf,2048", "-o", "timer.perf", *time,
                 "--json", "timer.json", *command], folder)
    text = process.run([perf, "script", "--no-inline", "-i", "timer.perf", "-F", "comm,ip,sym"],
                       folder).stdout
    (folder / "timer.perf").unlink()
    stacks = [stack for stack in text.strip().split("\n\n")
              if not stack.lstrip().startswith(("treealloc", "perf"))]
    collecting = sum(_COLLECTOR.search(stack) is not None for stack in stacks)
    return _measured_share(folder), 100 * collecting / len(stacks)


def run(options: Options) -> list[Target]:
    toolchain = options.toolchain
    time = toolchain.treealloc("time")
    ocamlc = str(Path(toolchain.ocamlopt).with_name("ocamlc"))
    costs: dict[str, tuple[float, float]] = {}
    shares: dict[str, tuple[tuple[float, float], ...]] = {}
    for workload in catalogue.core():
        if not options.selects(workload.name):
            continue
        report.progress(f"{workload.name} under the timer")
        folder = toolchain.link(f"{workload.name}_timed", [workload.source], ["-g"])
        process.run([ocamlc, "-g", workload.source.name, "-o", "bytecode"], folder)
        native, bytecode = (str(catalogue.scaled(workload.size, options.scale * share))
                            for share in (1, _BYTECODE_SHARE))
        costs[workload.name] = _costs(time, ["./stock", native], folder)
        shares[workload.name] = (_shares(time, ["./stock", native], folder),
                                 _shares(time, ["./bytecode", bytecode], folder))
    if not costs:
        raise BenchError("the timer is tried on the core workloads, and --only names none of them")

    report.heading("The timer")
    report.paragraph("The instructions that `treealloc time` adds, by Cachegrind; and its GC share "
                     "beside that of `perf record` in the same run, which counts the samples "
                     "under the collector's entry points.")
    report.table(["Workload", "In the program", "In the command", "Native", "perf", "Bytecode",
                  "perf"],
                 [[name, *(f"{cost:.2f}%" for cost in costs[name]),
                   *(f"{share:.1f}%" for pair in shares[name] for share in pair)]
                  for name in costs])
    native_gap, bytecode_gap = (max(abs(ours - theirs) for ours, theirs in pairs)
                                for pairs in zip(*shares.values()))
    cost = max(module + command for module, command in costs.values())
    return [at_most("Timer's instructions, worst workload", cost, 1, "%"),
            at_most("GC share against perf, native", native_gap, 3, " points"),
            at_most("GC share against perf, bytecode", bytecode_gap, 3, " points")]
