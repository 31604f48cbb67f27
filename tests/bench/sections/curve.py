"""Time against memory as space_overhead varies, and the speed at equal peak memory.

Either allocator can buy time with memory. The better one has the curve that
lies below and to the left of the other's.
"""
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import geometric_mean

from harness import catalogue, measure, process, real, report
from harness.allocators import TREE, Allocator
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROGRAMS
from harness.program import Job
from harness.report import Target
from harness.tradeoff import Place, Point, time_at

# Settings of space_overhead, as multiples of the program's default. Every line has the first kind.
# The tree gets the others one by one, until its curve reaches the stock heap's default peak RSS.
_FACTORS = (0.5, 1, 2)
_FURTHER_FACTORS = {Place.BELOW: (0.25, 0.125), Place.ABOVE: (4, 8)}

# A point for each setting of space_overhead.
Curve = dict[int, Point]
Curves = dict[Allocator, Curve]


@dataclass
class Program:
    job: Job
    default_overhead: int
    baseline: Allocator
    curves: Curves = field(default_factory=dict)

    def add_points(self, factor: float, lines: Sequence[Allocator], options: Options) -> None:
        overhead = round(factor * self.default_overhead)
        report.progress(f"{self.job.name}, space_overhead {overhead}")
        job = replace(self.job, gc_params=(*self.job.gc_params, f"o={overhead}"))
        results = measure.compare(job, lines, options.curve_runs, options.limit_s)
        for line in lines:
            self.curves.setdefault(line, {})[overhead] = Point(
                results[line].peak_rss_bytes(), results[line].cpu_s())

    def default(self, line: Allocator) -> Point:
        return self.curves[line][self.default_overhead]

    def equal_memory_speed(self) -> tuple[float, Place]:
        stock = self.default(self.baseline)
        cpu_s, place = time_at(self.curves[TREE].values(), stock.rss_bytes)
        return stock.cpu_s / cpu_s, place

    def ratios(self) -> tuple[float, float, float]:
        """The tree's speed and RSS by default, and its speed at equal memory."""
        stock, tree = self.default(self.baseline), self.default(TREE)
        return (stock.cpu_s / tree.cpu_s, tree.rss_bytes / stock.rss_bytes,
                self.equal_memory_speed()[0])


def _trace(job: Job, default_overhead: int, options: Options) -> Program:
    program = Program(job, default_overhead, options.toolchain.baseline)
    lines = [*options.toolchain.peers, *([options.third_line] if options.third_line else [])]
    for factor in _FACTORS:
        program.add_points(factor, lines, options)
    for place, factors in _FURTHER_FACTORS.items():
        for factor in factors:
            if program.equal_memory_speed()[1] is place:
                program.add_points(factor, [TREE], options)
    return program


def _mean_curves(programs: Sequence[Program]) -> Curves:
    """At the settings that all the programs have."""
    def mean(points: Sequence[Point]) -> Point:
        return Point(geometric_mean(each.rss_bytes for each in points),
                     geometric_mean(each.cpu_s for each in points))

    return {line: {overhead: mean([each.curves[line][overhead] for each in programs])
                   for overhead in curve if all(overhead in each.curves[line] for each in programs)}
            for line, curve in programs[0].curves.items()}


def _print_speeds(groups: Mapping[str, Sequence[Program]]) -> None:
    report.paragraph(
        "The tree's speed and RSS are ratios to the stock heap's, both with the program's default "
        "space_overhead. For the speed at equal memory, the tree's time is read from its curve at "
        "the stock heap's RSS. Where that lies outside the curve, the nearest end counts: above "
        "the curve the tree is smaller at every setting, and below it the tree is larger at every "
        "setting.")
    rows = []
    for title, programs in groups.items():
        rows += [[each.job.name, *(f"{ratio:.3f}" for ratio in each.ratios()),
                  each.equal_memory_speed()[1].value] for each in programs]
        if len(programs) > 1:
            outside = sum(each.equal_memory_speed()[1] is not Place.WITHIN for each in programs)
            columns = zip(*(each.ratios() for each in programs))
            rows.append([f"**geometric mean, {title}**",
                         *(f"{geometric_mean(column):.3f}" for column in columns),
                         f"{outside} outside"])
    report.table(["Program", "Speed", "RSS", "Speed at equal memory", "Stock RSS lies"], rows)


def _print_points(panels: Mapping[str, Curves]) -> None:
    report.table(["Curve", "space_overhead", "CPU time", "Peak RSS"],
                 [[f"{title}, {line.name}", str(overhead), f"{point.cpu_s:.3f} s",
                   report.megabytes(point.rss_bytes)]
                  for title, curves in panels.items() for line, curve in curves.items()
                  for overhead, point in sorted(curve.items())])


def _draw(gnuplot: str, panels: Mapping[str, Curves], options: Options) -> None:
    folder = options.toolchain.folder("curve")
    for number, curves in enumerate(panels.values(), 1):
        sets = ("\n".join([f'"{line.name}"',
                           *(f"{point.rss_bytes / report.MEGABYTE} {point.cpu_s} {overhead}"
                             for overhead, point in sorted(curve.items()))])
                for line, curve in curves.items())
        (folder / f"curve{number}.dat").write_text("\n\n\n".join(sets) + "\n", "utf-8")
    process.run([gnuplot, "-e", f"panels = '{' '.join(panels)}'", str(PROGRAMS / "curve.gnuplot")],
                folder)
    shutil.copyfile(folder / "curve.svg", options.svg)


def run(options: Options) -> list[Target]:
    gnuplot = process.require_tool("gnuplot", "gnuplot-nox")
    toolchain = options.toolchain
    report.heading("Time against memory")
    workloads = [_trace(each.job(toolchain, options.scale), real.DEFAULT_SPACE_OVERHEAD, options)
                 for each in catalogue.core() if options.selects(each.name)]
    programs = [_trace(each.job(toolchain, options.scale), each.space_overhead, options)
                for each in real.linkable(toolchain, options.selects)]
    if not workloads and not programs:
        raise BenchError("the curves are those of the core workloads and the real programs, and "
                         "--only names none that can run")
    _print_speeds({"workloads": workloads, "real": programs})
    panels = {"workloads": _mean_curves(workloads)} if workloads else {}
    panels |= {each.job.name: each.curves for each in programs}
    report.paragraph(f"Runs of each program for each point: {options.curve_runs}. The workloads' "
                     "curves are geometric means.")
    _print_points(panels)
    _draw(gnuplot, panels, options)
    report.paragraph(f"The plot is in `{options.svg}`.")
    return []
