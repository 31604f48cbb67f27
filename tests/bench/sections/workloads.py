"""Time and memory of every workload, as ratios to best-fit."""
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from harness import catalogue, compiler, measure, report
from harness.allocators import BEST_FIT, TREE, Allocator
from harness.measure import Comparison, Series
from harness.options import Options
from harness.program import Job
from harness.report import Target, at_least, at_most

# The results of a group of workloads, by name.
Group = dict[str, Comparison]


@dataclass(frozen=True)
class Metric:
    title: str
    read: Callable[[Series], float]
    show: Callable[[float], str]

    def ratio(self, results: Comparison, allocator: Allocator) -> float | None:
        """None if the run was stopped, or too small to have a figure."""
        if allocator not in results:
            return None
        value = self.read(results[allocator])
        base = self.read(results[BEST_FIT])
        return value / base if value and base else None


CPU = Metric("CPU time", Series.cpu_s, "{:.3f} s".format)
RSS = Metric("Peak RSS", Series.peak_rss_bytes, report.megabytes)
METRICS = (CPU, RSS,
           Metric("Top heap size", Series.top_heap_bytes, report.megabytes),
           Metric("Major cycles", Series.major_cycles, "{:g}".format))


def _mean(ratios: Sequence[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio is not None]
    return f"{geometric_mean(known):.3f}" if len(known) == len(ratios) else "-"


def _print_metric(metric: Metric, groups: dict[str, Group],
                  options: Options) -> None:
    others = [each for each in options.allocators if each != BEST_FIT]

    def cell(results: Comparison, allocator: Allocator) -> str:
        if metric is CPU and allocator not in results:
            return f"> {options.limit_s} s"
        ratio = metric.ratio(results, allocator)
        return "-" if ratio is None else f"{ratio:.3f}"

    rows = []
    for title, group in groups.items():
        for name, results in group.items():
            rows.append([name, metric.show(metric.read(results[BEST_FIT])),
                         *(cell(results, each) for each in others)])
        if len(group) > 1:
            rows.append([f"**geometric mean, {title}**", "", *(
                _mean([metric.ratio(results, each)
                       for results in group.values()]) for each in others)])
    report.table([metric.title, BEST_FIT.name,
                  *(each.name for each in others)], rows)


def _speedup(results: Comparison) -> float:
    return results[BEST_FIT].cpu_s() / results[TREE].cpu_s()


def _core_targets(core: Group) -> list[Target]:
    speedups = {name: _speedup(results) for name, results in core.items()}
    memory = {name: results[TREE].peak_rss_bytes()
              / results[BEST_FIT].peak_rss_bytes()
              for name, results in core.items()}
    slowest = min(speedups, key=speedups.__getitem__)
    largest = max(memory, key=memory.__getitem__)
    mean_speedup = geometric_mean(speedups.values())
    return [
        at_least("Speed-up, geometric mean: the floor", mean_speedup, 1),
        at_least("Speed-up, geometric mean", mean_speedup, 1.25),
        at_least(f"Speed-up, worst ({slowest})", speedups[slowest], 0.97),
        at_most("Peak RSS, geometric mean",
                geometric_mean(memory.values()), 0.95),
        at_most(f"Peak RSS, worst ({largest})", memory[largest], 1.10)]


def run(options: Options) -> list[Target]:
    def compare(job: Job) -> Comparison:
        report.progress(job.name)
        return measure.compare(job, options.allocators, options.runs,
                               options.limit_s)

    def group(workloads: Sequence[catalogue.Workload]) -> Group:
        return {each.name: compare(each.job(options.toolchain, options.scale))
                for each in workloads if options.selects(each.name)}

    report.heading("Workloads")
    report.paragraph(
        "Best-fit's column is absolute. The others are ratios to it, and "
        "lower is better. CPU time is user plus system.")
    core, extra = group(catalogue.core()), group(catalogue.extra())
    real: Group = {}
    if options.selects(compiler.NAME):
        real[compiler.NAME] = compare(
            compiler.job(options.toolchain, options.scale))
    for metric in METRICS:
        _print_metric(metric, {"core": core, "extra": extra, "real": real},
                      options)

    targets = []
    if TREE in options.allocators:
        # A mean over some of the workloads is not the target's figure.
        if len(core) == len(catalogue.core()):
            targets += _core_targets(core)
        targets += [at_least(f"Speed-up of {name}", _speedup(results), 1.06)
                    for name, results in real.items()]
    return targets
