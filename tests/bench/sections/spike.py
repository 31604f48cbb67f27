"""A burst, then a quiet life: the memory given back, and the pauses."""
from pathlib import Path
from statistics import median

from harness import catalogue, measure, report
from harness.allocators import BEST_FIT, TREE
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROGRAMS
from harness.program import Job
from harness.report import Target, at_most

_MEMORY_SIZE = 2_000_000
_PAUSE_SIZE = 6_000_000
_PROBE = (PROGRAMS / "slice_probe_stubs.c", PROGRAMS / "slice_probe.ml")


def _compare(folder: Path, size: int,
             options: Options) -> tuple[str, measure.Comparison]:
    job = Job(folder, (str(catalogue.scaled(size, options.scale)),))
    title = f"spike {job.arguments[0]}"
    report.progress(title)
    return title, measure.compare(job, options.toolchain.peers, options.runs, options.limit_s)


def _memory(options: Options) -> Target:
    folder = catalogue.named("spike").build(options.toolchain)
    title, results = _compare(folder, _MEMORY_SIZE, options)
    rows, percent = [], {}
    for allocator in options.toolchain.peers:
        burst_bytes, end_bytes = (
            median(results[allocator].numbers(label)) * 1024
            for label in ("peak ", "end "))
        percent[allocator] = 100 * end_bytes / burst_bytes
        rows.append([allocator.name, report.megabytes(burst_bytes),
                     report.megabytes(end_bytes),
                     f"{percent[allocator]:.1f}%"])
    report.table([title, "RSS in the burst", "RSS at the end", "Kept"], rows)
    return at_most("spike: RSS at the end, of the burst's",
                   percent[TREE], 15, "%")


def _pauses(options: Options) -> Target:
    folder = catalogue.named("spike").build(options.toolchain, _PROBE)
    title, results = _compare(folder, _PAUSE_SIZE, options)
    rows, sweep_ms = [], {}
    for allocator in options.toolchain.peers:
        mark_ms, sweep_ms[allocator], any_ms = (
            median(results[allocator].numbers(label)) / 1e6
            for label in ("longest_mark_ns=", "longest_sweep_ns=",
                          "longest_any_ns="))
        if sweep_ms[allocator] == 0:
            raise BenchError(f"{title} has no sweep slice on "
                             f"{allocator.name}: raise --scale")
        rows.append([allocator.name, f"{mark_ms:.2f} ms",
                     f"{sweep_ms[allocator]:.2f} ms", f"{any_ms:.2f} ms"])
    report.table([title, "Longest mark slice", "Longest sweep slice",
                  "Longest slice of any phase"], rows)
    return at_most("spike: longest sweep slice, of best-fit's",
                   sweep_ms[TREE] / sweep_ms[BEST_FIT], 1 / 3)


def run(options: Options) -> list[Target]:
    report.heading("Spike")
    if options.toolchain.major >= 5:
        report.paragraph("The program never compacts.")
        return [_memory(options)]
    report.paragraph("Compaction is off. Slices are in thread CPU time.")
    return [_memory(options), _pauses(options)]
