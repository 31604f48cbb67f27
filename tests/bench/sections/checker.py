"""What `treealloc check` costs, against the stock runtime alone and under Valgrind."""
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from harness import catalogue, process, report
from harness.errors import BenchError
from harness.options import Options
from harness.report import Target, at_most

# Shares of each workload's size that keep the runs to seconds.
_NATIVE_SHARE = 0.25
_VALGRIND_SHARE = 0.05
_MOST_RUNS = 2


def _run(command: Sequence[str], folder: Path) -> tuple[float, str]:
    before_s = process.children_cpu_s()
    output = process.run(command, folder).stdout
    return process.children_cpu_s() - before_s, output


def _slowdown(plain: Sequence[str], checked: Sequence[str], folder: Path, runs: int) -> float:
    pairs = [(_run(plain, folder), _run(checked, folder)) for _ in range(runs)]
    if len({output for pair in pairs for _, output in pair}) > 1:
        raise BenchError(f"{folder.name}: the outputs differ under the checker")
    return min(ours[0] for _, ours in pairs) / min(theirs[0] for theirs, _ in pairs)


def run(options: Options) -> list[Target]:
    toolchain = options.toolchain
    check = toolchain.treealloc("check")
    valgrind = [process.require_tool("valgrind", "valgrind"), "-q"]
    runs = min(options.runs, _MOST_RUNS)
    slowdowns: dict[str, tuple[float, float]] = {}
    for workload in catalogue.core():
        if not options.selects(workload.name):
            continue
        report.progress(f"{workload.name} under the checker")
        folder = toolchain.link(f"{workload.name}_checked", [workload.source], ["-g"],
                                variant="_tree_check")
        native, small = (str(catalogue.scaled(workload.size, options.scale * share))
                         for share in (_NATIVE_SHARE, _VALGRIND_SHARE))
        slowdowns[workload.name] = (
            _slowdown(["./stock", native], [*check, "--no-valgrind", "./tree", native], folder,
                      runs),
            _slowdown([*valgrind, "./stock", small], [*check, "./tree", small], folder, runs))
    if not slowdowns:
        raise BenchError("the checker is tried on the core workloads, and --only names none "
                         "of them")
    fast, full = zip(*slowdowns.values())
    slowdowns["geometric mean"] = (geometric_mean(fast), geometric_mean(full))

    report.heading("The checker's cost")
    report.paragraph(f"CPU time without `--stress`, the fastest of {runs}, at "
                     f"{_NATIVE_SHARE:.0%} of each size without Valgrind and "
                     f"{_VALGRIND_SHARE:.0%} with it.")
    report.table(["Workload", "`--no-valgrind` / stock", "`check` / stock under Valgrind"],
                 [[name, *(f"{ratio:.2f}" for ratio in ratios)]
                  for name, ratios in slowdowns.items()])
    return [at_most("Checker without Valgrind, worst workload", max(fast), 5),
            at_most("Checker under Valgrind, worst workload", max(full), 3)]
