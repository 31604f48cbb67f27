"""What `treealloc heap` costs a program: between snapshots, in all, and for one large snapshot."""
import json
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
_HEAP_GIGABYTES = (1, 4.5)
_REQUESTS = 2


@dataclass(frozen=True)
class _Run:
    user_s: float
    own_s: float  # with the system's time for the program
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
    return _Run(user_s, user_s + system_s, process.children_cpu_s() - before_s)


def _costs(options: Options, workload: catalogue.Workload) -> list[float]:
    """How many times each of a run's three times grows, between the fastest runs."""
    folder = options.toolchain.link(f"{workload.name}_watched",
                                    [PROGRAMS / "time_probe.ml", workload.source], _FLAGS)
    command = ["./stock", str(catalogue.scaled(workload.size, options.scale))]
    heap = options.toolchain.treealloc("heap", "--json", "heap.json", "--")
    alone, watched = zip(*((_run(command, folder), _run([*heap, *command], folder))
                           for _ in range(options.runs)))
    if json.loads((folder / "heap.json").read_text(encoding="utf-8"))["live_bytes"] is None:
        raise BenchError(f"{workload.name} left no snapshot")
    return [min(getattr(run, name) for run in watched) / min(getattr(run, name) for run in alone)
            for name in ("user_s", "own_s", "total_s")]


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
    report.paragraph("CPU time under `treealloc heap` against that alone. Sampling is user time. "
                     "The forks for snapshots, and the page faults after them, are system time. "
                     "The copies run beside the program.")
    report.table(["Workload", "User", "With system", "With the copies"],
                 [[name, *(f"{ratio:.2f}×" for ratio in ratios)]
                  for name, ratios in [*costs.items(), ("geometric mean", means)]])
    return [at_most("treealloc heap, user time", means[0], 1.05)]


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
