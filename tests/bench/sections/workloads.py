"""Time and memory of every workload, as ratios to OCaml's default allocator."""
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from harness import catalogue, measure, real, report
from harness.allocators import TREE, Allocator
from harness.measure import Comparison, Series
from harness.options import Options
from harness.program import Job
from harness.report import Target, at_least, at_most
from harness.toolchain import Toolchain

# The results of a group of workloads, by name.
Group = dict[str, Comparison]


@dataclass(frozen=True)
class Metric:
    title: str
    read: Callable[[Series], float]
    show: Callable[[float], str]

    def ratio(self, results: Comparison, allocator: Allocator,
              baseline: Allocator) -> float | None:
        """None if the run was stopped, or too small to have a figure."""
        if allocator not in results:
            return None
        value = self.read(results[allocator])
        base = self.read(results[baseline])
        return value / base if value and base else None


CPU = Metric("CPU time", Series.cpu_s, "{:.3f} s".format)
WALL = Metric("Wall time", Series.wall_s, "{:.3f} s".format)
RSS = Metric("Peak RSS", Series.peak_rss_bytes, report.megabytes)
METRICS = (CPU, RSS,
           Metric("Top heap size", Series.top_heap_bytes, report.megabytes),
           Metric("Major cycles", Series.major_cycles, "{:g}".format))


def _mean(ratios: Sequence[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio is not None]
    return f"{geometric_mean(known):.3f}" if len(known) == len(ratios) else "-"


def _print_metric(metric: Metric, groups: dict[str, Group],
                  options: Options) -> None:
    baseline = options.toolchain.baseline
    others = [each for each in options.allocators if each != baseline]

    def cell(results: Comparison, allocator: Allocator) -> str:
        if metric is CPU and allocator not in results:
            return f"> {options.limit_s} s"
        ratio = metric.ratio(results, allocator, baseline)
        return "-" if ratio is None else f"{ratio:.3f}"

    rows = []
    for title, group in groups.items():
        for name, results in group.items():
            rows.append([name, metric.show(metric.read(results[baseline])),
                         *(cell(results, each) for each in others)])
        if len(group) > 1:
            rows.append([f"**geometric mean, {title}**", "", *(
                _mean([metric.ratio(results, each, baseline)
                       for results in group.values()]) for each in others)])
    report.table([metric.title, baseline.name,
                  *(each.name for each in others)], rows)


def _ratios(group: Group, metric: Metric, baseline: Allocator) -> dict[str, float]:
    """The tree's figure over the baseline's, for each workload."""
    return {name: metric.read(results[TREE]) / metric.read(results[baseline])
            for name, results in group.items()}


def _speedups(group: Group, metric: Metric, baseline: Allocator) -> dict[str, float]:
    return {name: 1 / ratio for name, ratio in _ratios(group, metric, baseline).items()}


def _core_targets(core: Group, toolchain: Toolchain) -> list[Target]:
    speedups = _speedups(core, CPU, toolchain.baseline)
    memory = _ratios(core, RSS, toolchain.baseline)
    slowest = min(speedups, key=speedups.__getitem__)
    largest = max(memory, key=memory.__getitem__)
    mean_speedup = geometric_mean(speedups.values())
    least_mean = 1.35 if toolchain.version.startswith("4.13.") else 1.30
    return [
        at_least("Speed-up, geometric mean: the floor", mean_speedup, 1),
        at_least("Speed-up, geometric mean", mean_speedup, least_mean),
        at_least(f"Speed-up, worst ({slowest})", speedups[slowest], 0.95),
        at_most("Peak RSS, geometric mean",
                geometric_mean(memory.values()), 0.92),
        at_most(f"Peak RSS, worst ({largest})", memory[largest], 1.10)]


def _domain_targets(domains: Group, baseline: Allocator) -> list[Target]:
    return [*(at_least(f"Domains: speed-up in {clock}, geometric mean",
                       geometric_mean(_speedups(domains, metric, baseline).values()), 1.10)
              for clock, metric in (("wall time", WALL), ("CPU time", CPU))),
            at_most("Domains: peak RSS, geometric mean",
                    geometric_mean(_ratios(domains, RSS, baseline).values()), 1)]


def run(options: Options) -> list[Target]:
    def compare(job: Job) -> Comparison:
        report.progress(job.name)
        return measure.compare(job, options.allocators, options.runs,
                               options.limit_s)

    def group(workloads: Sequence[catalogue.Workload]) -> Group:
        return {each.name: compare(each.job(options.toolchain, options.scale))
                for each in workloads if options.selects(each.name)}

    toolchain = options.toolchain
    report.heading("Workloads")
    report.paragraph(
        f"{toolchain.baseline.name.capitalize()}'s column is absolute. "
        "The others are ratios to it, and lower is better. CPU time is user plus system.")
    core, extra = group(catalogue.core()), group(catalogue.extra())
    domains = group(catalogue.domains()) if toolchain.major >= 5 else {}
    linked = {each.name: compare(each.job(toolchain, options.scale))
              for each in real.linkable(toolchain, options.selects)}
    if not options.only:
        report.paragraph(real.NOT_LINKABLE)
    for metric in METRICS:
        _print_metric(metric, {"core": core, "extra": extra, "domains": domains, "real": linked},
                      options)
        # CPU time leaves out the time that one domain sleeps while it waits for another.
        if metric is CPU and domains:
            _print_metric(WALL, {"domains": domains}, options)

    targets = []
    if TREE in options.allocators:
        # A mean over some of the workloads is not the target's figure.
        if len(core) == len(catalogue.core()):
            targets += _core_targets(core, toolchain)
        if len(domains) == len(catalogue.domains()):
            targets += _domain_targets(domains, toolchain.baseline)
        if len(linked) == sum(each.obstacle(toolchain) is None for each in real.ALL):
            speedups = _speedups(linked, CPU, toolchain.baseline)
            targets.append(at_least(f"Speed-up, geometric mean of {', '.join(linked)}",
                                    geometric_mean(speedups.values()), 1.10))
    return targets
