"""Time against memory as space_overhead varies.

Either allocator can buy time with memory. The better one has the curve that
lies below and to the left of the other's.
"""
import shutil
from dataclasses import replace
from statistics import geometric_mean

from harness import catalogue, measure, process, report
from harness.allocators import Allocator
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROGRAMS
from harness.report import Target

_SPACE_OVERHEADS = (40, 60, 80, 120, 200)

# Peak RSS in MB, CPU time in seconds, and space_overhead.
Point = tuple[float, float, int]


def _draw(gnuplot: str, curves: dict[Allocator, list[Point]],
          options: Options) -> None:
    folder = options.toolchain.folder("curve")
    sets = ("\n".join([f'"{allocator.name}"',
                       *(" ".join(map(str, point)) for point in points)])
            for allocator, points in curves.items())
    (folder / "curve.dat").write_text("\n\n\n".join(sets) + "\n", "utf-8")
    process.run([gnuplot, str(PROGRAMS / "curve.gnuplot")], folder)
    shutil.copyfile(folder / "curve.svg", options.svg)


def run(options: Options) -> list[Target]:
    gnuplot = process.require_tool("gnuplot", "gnuplot-nox")
    jobs = [each.job(options.toolchain, options.scale)
            for each in catalogue.core() if options.selects(each.name)]
    if not jobs:
        raise BenchError("the curve is over the core workloads, and --only "
                         "names none of them")
    lines = [*options.toolchain.peers, *([options.third_line] if options.third_line else [])]
    curves: dict[Allocator, list[Point]] = {each: [] for each in lines}
    rows = []
    for overhead in _SPACE_OVERHEADS:
        report.progress(f"space_overhead {overhead}")
        results = [measure.compare(replace(job, gc_params=(f"o={overhead}",)),
                                   lines, options.curve_runs, options.limit_s)
                   for job in jobs]
        row = [str(overhead)]
        for allocator in lines:
            series = [each[allocator] for each in results]
            cpu_s = geometric_mean(each.cpu_s() for each in series)
            rss = geometric_mean(each.peak_rss_bytes() for each in series)
            curves[allocator].append((rss / report.MEGABYTE, cpu_s, overhead))
            row += [f"{cpu_s:.3f} s", report.megabytes(rss)]
        rows.append(row)

    report.heading("Time against memory")
    report.paragraph("Geometric means over "
                     f"{', '.join(job.name for job in jobs)}. Runs of each "
                     f"program for each point: {options.curve_runs}.")
    report.table(["space_overhead", *(f"{each.name} {figure}" for each in lines
                                      for figure in ("CPU", "RSS"))], rows)
    _draw(gnuplot, curves, options)
    report.paragraph(f"The curve is in `{options.svg}`.")
    return []
