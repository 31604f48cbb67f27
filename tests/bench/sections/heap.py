"""What `treealloc heap` costs a program: between snapshots, in all, and for one large snapshot."""
import json
import re
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import catalogue, process, report
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROGRAMS
from harness.program import number_after
from harness.report import Target, at_most

_FLAGS = ["-g", "-I", "+unix", "unix.cmxa"]
_HEAP_GIGABYTES = (1, 10)
_REQUESTS = 2

# The module, and the runtime's code that leads an allocation to it or walks a stack for it.
_SAMPLING = re.compile(
    r"heap\.so|callstack|frame_descr|debuginfo|caml_(call_gc|garbage_collection|memprof"
    r"|do_pending_actions|process_pending|handle_gc_interrupt|poll_gc_work|check_urgent_gc"
    r"|alloc_small_dispatch|(reset|update)_young_limit|final_do_calls|check_pending)")
_SAMPLES_PER_S = 5000


@dataclass(frozen=True)
class _Run:
    own_s: float
    total_s: float  # with the command and the copies that have been waited for


@dataclass(frozen=True)
class _Snapshot:
    gigabytes: float
    stop_s: float
    answer_s: float


def _run(command: Sequence[str], folder: Path) -> _Run:
    before_s = process.children_cpu_s()
    stderr = process.run(command, folder).stderr
    user_s, system_s = (number_after(f"{kind}_us: ", stderr) / 1e6 for kind in ("user", "system"))
    return _Run(user_s + system_s, process.children_cpu_s() - before_s)


def _sampling_share(command: Sequence[str], folder: Path) -> float:
    """The part of the program's user time that perf finds in that code."""
    perf = process.require_tool("perf", "linux-perf")
    process.run([perf, "record", "--quiet", "--no-buildid", "-e", "cpu-clock:u", "-F",
                 str(_SAMPLES_PER_S), "-o", "heap.perf", *command], folder)
    lines = process.run([perf, "script", "-i", "heap.perf", "--comms", "stock", "-F",
                         "comm,ip,sym,dso"], folder).stdout.splitlines()
    (folder / "heap.perf").unlink()
    return sum(_SAMPLING.search(line) is not None for line in lines) / len(lines)


def _costs(options: Options, workload: catalogue.Workload) -> list[float]:
    """The ratios that sampling makes, and those of each of a run's two times, at the fastest."""
    folder = options.toolchain.link(f"{workload.name}_watched",
                                    [PROGRAMS / "time_probe.ml", workload.source], _FLAGS)
    command = ["./stock", str(catalogue.scaled(workload.size, options.scale))]
    heap = options.toolchain.treealloc("heap", "--json", "heap.json", "--")
    alone, watched = zip(*((_run(command, folder), _run([*heap, *command], folder))
                           for _ in range(options.runs)))
    if json.loads((folder / "heap.json").read_text(encoding="utf-8"))["live_bytes"] is None:
        raise BenchError(f"{workload.name} left no snapshot")
    rest_alone, rest_watched = (1 - _sampling_share(words, folder)
                                for words in (command, [*heap, *command]))
    return [rest_alone / rest_watched,
            min(run.own_s for run in watched) / min(run.own_s for run in alone),
            min(run.total_s for run in watched) / min(run.total_s for run in alone)]


def _snapshot(options: Options, folder: Path, gigabytes: float) -> _Snapshot:
    """The fastest of a few requests to a server. The stop is the one that it sees itself."""
    heap = options.toolchain.treealloc("heap")
    taken = []
    with subprocess.Popen([*heap, "./stock", str(round(gigabytes * 1e9))], cwd=folder, text=True,
                          env=process.environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as server:
        def longest_stop_s() -> float:
            assert server.stdin is not None and server.stdout is not None
            print(file=server.stdin, flush=True)
            line = server.stdout.readline()
            if not line:
                raise BenchError(f"the server of {gigabytes:g} GB has died")
            return float(line)

        for _ in range(_REQUESTS):
            longest_stop_s()
            began_s = time.perf_counter()
            answer = process.run([*heap, "--json", "-", "--pid", str(server.pid)], folder).stdout
            answer_s = time.perf_counter() - began_s
            roots = json.loads(answer)["roots"]
            if not roots:
                raise BenchError(f"there is too little memory for a snapshot of {gigabytes:g} GB")
            taken.append(_Snapshot(roots[0]["retained_bytes"] / 1e9, longest_stop_s(), answer_s))
    return min(taken, key=lambda snapshot: snapshot.answer_s)


def run_costs(options: Options) -> list[Target]:
    costs = {}
    for workload in catalogue.core():
        if options.selects(workload.name):
            report.progress(f"{workload.name} under treealloc heap")
            costs[workload.name] = _costs(options, workload)
    if not costs:
        raise BenchError("heap is tried on the core workloads, and --only names none of them")
    means = [statistics.geometric_mean(column) for column in zip(*costs.values())]
    report.heading("What treealloc heap costs")
    report.paragraph("CPU time under `treealloc heap` against that alone. Between snapshots there "
                     "is only sampling, whose share perf finds. A snapshot adds a fork and page "
                     "faults to the program, and its copy runs beside that.")
    report.table(["Workload", "Between snapshots", "With snapshots", "With the copies"],
                 [[name, *(f"{ratio:.3f}×" for ratio in ratios)]
                  for name, ratios in [*costs.items(), ("geometric mean", means)]])
    return [at_most("treealloc heap between snapshots, worst workload",
                    max(ratios[0] for ratios in costs.values()), 1.05)]


def run_snapshots(options: Options) -> list[Target]:
    folder = options.toolchain.link("large_server", [PROGRAMS / "large_server.ml"], _FLAGS)
    small, large = (_snapshot(options, folder, size * options.scale) for size in _HEAP_GIGABYTES)
    report.heading("A snapshot of a large heap")
    report.table(["Live data", "The program stops", "The answer takes", "For each GB"],
                 [[f"{each.gigabytes:.2f} GB", f"{each.stop_s * 1000:.0f} ms",
                   f"{each.answer_s:.2f} s", f"{each.answer_s / each.gigabytes:.2f} s"]
                  for each in (small, large)])
    growth = (large.answer_s / large.gigabytes) / (small.answer_s / small.gigabytes)
    return [at_most("A snapshot's stop, for each GB", small.stop_s / small.gigabytes, 1, " s"),
            at_most("A snapshot's time for each GB, large against small", growth, 1.5)]
