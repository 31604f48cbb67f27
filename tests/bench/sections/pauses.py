"""The longest time for which OCaml 5's collector stops a thread, in every workload."""
from statistics import median

from harness import catalogue, measure, report
from harness.allocators import STOCK, TREE, Allocator
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROGRAMS
from harness.program import Job
from harness.report import Target, at_most

_PROBE = (PROGRAMS / "pause_probe_stubs.c", PROGRAMS / "pause_probe.ml")
# Each kind of pause, with its label in the probe's output.
_KINDS = {"minor": "longest_minor_ns=", "slice": "longest_slice_ns="}

# The longest pause of each of _KINDS, in milliseconds.
Longest = dict[Allocator, list[float]]


def _longest(workload: catalogue.Workload, options: Options) -> Longest:
    report.progress(f"{workload.name}, timing each pause")
    job = Job(workload.build(options.toolchain, _PROBE),
              (str(catalogue.scaled(workload.size, options.scale)),))
    results = measure.compare(job, (STOCK, TREE), options.runs, options.limit_s)
    longest = {allocator: [median(results[allocator].numbers(label)) / 1e6
                           for label in _KINDS.values()] for allocator in (STOCK, TREE)}
    if max(longest[STOCK]) == 0:
        raise BenchError(f"{workload.name} has no collection: raise --scale")
    return longest


def run(options: Options) -> list[Target]:
    workloads = catalogue.core() + catalogue.domains()
    longest = {each.name: _longest(each, options) for each in workloads
               if options.selects(each.name)}
    if not longest:
        raise BenchError("the pauses are those of the core and the domains' workloads, and "
                         "--only names none of them")
    ratios = {name: max(each[TREE]) / max(each[STOCK]) for name, each in longest.items()}

    report.heading("Pauses")
    report.paragraph("The longest minor collection and the longest major slice of any domain, in "
                     "thread CPU time. The ratio is between the longer of the two on each heap.")
    report.table(["Workload", *(f"{allocator.name}, {kind}" for allocator in (STOCK, TREE)
                                for kind in _KINDS), "Ratio"],
                 [[name, *(f"{ms:.2f} ms" for ms in each[STOCK] + each[TREE]),
                   f"{ratios[name]:.3f}"] for name, each in longest.items()])
    if len(longest) < len(workloads):
        return []
    stock_ms, tree_ms = (max(max(each[allocator]) for each in longest.values())
                         for allocator in (STOCK, TREE))
    worst = max(ratios, key=ratios.__getitem__)
    return [at_most("Longest pause of all, of stock's", tree_ms / stock_ms, 1),
            at_most(f"Longest pause, worst ({worst})", ratios[worst], 1)]
