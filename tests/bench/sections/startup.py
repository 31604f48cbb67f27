"""What the tree adds to a program that does nothing."""
import time
from statistics import median

from harness import measure, process, report
from harness.allocators import TREE, Allocator
from harness.options import Options
from harness.paths import PROGRAMS
from harness.program import Job, tree_allocations
from harness.report import Target, at_most

# One start takes about a millisecond, so each of --runs stands for many.
_TIMED_STARTS_PER_RUN = 200
_RSS_STARTS_PER_RUN = 20


def _wall_ms(job: Job, allocator: Allocator) -> float:
    began_s = time.perf_counter()
    process.run(job.command(allocator), job.folder, job.settings(allocator))
    return (time.perf_counter() - began_s) * 1000


def run(options: Options) -> list[Target]:
    baseline, peers = options.toolchain.baseline, options.toolchain.peers
    job = Job(options.toolchain.link("empty", [PROGRAMS / "empty.ml"]))
    # An empty program need not allocate, so any count proves the runtime.
    stats = process.run(job.command(TREE), job.folder,
                        {"TREEALLOC_OPTIONS": "stats=1"})
    tree_allocations(job, stats.stderr)

    starts = options.runs * _TIMED_STARTS_PER_RUN
    times_ms: dict[Allocator, list[float]] = {each: [] for each in peers}
    for allocator in measure.interleave(peers, starts):
        times_ms[allocator].append(_wall_ms(job, allocator))
    results = measure.compare(job, peers, options.runs * _RSS_STARTS_PER_RUN,
                              options.limit_s)
    wall_ms = {each: median(times_ms[each]) for each in peers}
    rss_mb = {each: results[each].peak_rss_bytes() / report.MEGABYTE
              for each in peers}

    report.heading("Start-up")
    report.paragraph(f"An empty program. Time is the median of {starts} "
                     "starts, and includes creating the process.")
    report.table(["Allocator", "Wall time", "Peak RSS"],
                 [[each.name, f"{wall_ms[each]:.3f} ms",
                   f"{rss_mb[each]:.2f} MB"] for each in peers])
    return [at_most("Empty program: added time",
                    wall_ms[TREE] - wall_ms[baseline], 1, " ms"),
            at_most("Empty program: added RSS",
                    rss_mb[TREE] - rss_mb[baseline], 1, " MB")]
