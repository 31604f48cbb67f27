"""Compare the tree with OCaml's own allocators, and print Markdown tables.

A wrong output or a failed run is an error. A missed target is only reported,
because times depend on the machine.
"""
import argparse
import math
import os
import platform
from collections.abc import Callable
from pathlib import Path

from harness import allocators, catalogue, real, report
from harness.allocators import Allocator
from harness.errors import BenchError
from harness.options import Options
from harness.paths import KEPT_SHAPES
from harness.report import Target
from harness.toolchain import Toolchain
from sections import (checker, cliffs, curve, heap, pauses, preload, scaling, shapes, small_holes,
                      spike, startup, timer, workloads)
from shapes.program import read_named

_SECTIONS: dict[str, Callable[[Options], list[Target]]] = {
    "workloads": workloads.run,
    "cliffs": cliffs.run,
    "shapes": shapes.run,
    "small-holes": small_holes.run,
    "spike": spike.run,
    "pauses": pauses.run,
    "startup": startup.run,
    "scaling": scaling.run,
    "curve": curve.run,
    "checker": checker.run,
    "preload": preload.run,
    "timer": timer.run,
    "heap": heap.run_costs,
    "snapshots": heap.run_snapshots,
}
_ON_REQUEST = ("curve", "checker", "preload", "timer", "heap", "snapshots")
# The sections that measure something of OCaml 4 alone, or of OCaml 5 alone.
_ONLY_ON = {"small-holes": 4, "scaling": 4, "pauses": 5}
_RUNS = 5
# The curve runs each program at three settings or more, and averages over programs.
_CURVE_RUNS = 2
_SHAPES = 100


def _one_of(name: str, choices: list[str]) -> str:
    if name not in choices:
        raise argparse.ArgumentTypeError(
            f"'{name}' is not one of {', '.join(choices)}")
    return name


def _section(name: str) -> str:
    return _one_of(name, list(_SECTIONS))


def _allocators(text: str) -> list[Allocator]:
    known = [each.name for each in allocators.ALL]
    names = [_one_of(name, known) for name in text.split(",")]
    return [each for each in allocators.ALL if each.name in names]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive integer")
    return int(text)


def _factor(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")


def _new_file(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a file name in an existing folder")
    return path


def _parser() -> argparse.ArgumentParser:
    programs = catalogue.core() + catalogue.extra() + catalogue.domains() + catalogue.cliffs()
    names = [*(each.name for each in programs), *read_named(KEPT_SHAPES)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", type=_section, metavar="SECTION",
        help=f"{', '.join(_SECTIONS)} (default: all but {', '.join(_ON_REQUEST)}; "
        "with --only, just workloads); "
        + ", ".join(f"{name} needs OCaml {major}" for name, major in _ONLY_ON.items()))
    parser.add_argument(
        "--runs", type=_count, metavar="N",
        help="runs of each program on OCaml's default and on the tree (default: "
        f"{_RUNS}, and {_CURVE_RUNS} in curve); next-fit and first-fit run once")
    parser.add_argument(
        "--scale", type=_factor, default=1.0, metavar="FACTOR",
        help="multiply every size by this (default: 1)")
    parser.add_argument(
        "--only", action="append", default=[], metavar="WORKLOAD",
        choices=[*names, *dict.fromkeys([*(each.name for each in real.ALL), *preload.REAL])],
        help="in workloads, cliffs, pauses, curve, checker, preload, timer and heap, run only "
        "this one; may be repeated: %(choices)s")
    parser.add_argument(
        "--allocators", type=_allocators, metavar="NAME,...",
        help="in workloads, which of next-fit, first-fit and tree to compare "
        "with best-fit (default: all); OCaml 5 has only stock and tree")
    parser.add_argument(
        "--timeout", type=_count, default=10, metavar="SECONDS",
        help="CPU time after which next-fit or first-fit is stopped; "
        "small-holes allows three times this (default: %(default)s)")
    parser.add_argument(
        "--svg", type=_new_file, metavar="FILE",
        help="where curve draws (default: build/bench/performance.svg)")
    parser.add_argument(
        "--third-line", type=allocators.tree_with, metavar="OPTIONS",
        help="in curve, also draw the tree with these TREEALLOC_OPTIONS, "
        "such as brisk_marking=0")
    parser.add_argument(
        "--first-seed", type=_count, metavar="N", help="in shapes, the first seed (default: 1)")
    parser.add_argument(
        "--count", type=_count, metavar="N",
        help=f"in shapes, how many seeds (default: {_SHAPES})")
    parser.add_argument(
        "--shape", action="append", default=[], metavar="DESCRIPTION",
        help="in shapes, run this one instead of any seed's; may be repeated; "
        "tests/bench/programs/shape/description.ml has the syntax")
    return parser


def _print_method(options: Options) -> None:
    once = ", but one on next-fit and first-fit" if options.toolchain.major == 4 else ""
    report.paragraph("# Benchmarks")
    report.paragraph(
        f"OCaml {options.toolchain.version} on {os.cpu_count()} "
        f"{platform.machine()} cores. Interleaved runs of each program: "
        f"{options.runs}{once}. CPU time is the "
        "fastest run's, and other figures are medians. 1 MB is 1,000,000 "
        "bytes.")
    if options.scale != 1:
        report.paragraph(f"**Sizes are multiplied by {options.scale:g}. The "
                         "targets are meant for the full sizes.**")


def _applies(section: str, toolchain: Toolchain) -> bool:
    return _ONLY_ON.get(section, toolchain.major) == toolchain.major


def _refuse_what_ocaml_lacks(arguments: argparse.Namespace, toolchain: Toolchain) -> None:
    here = f"this build is for OCaml {toolchain.version}"
    for name in arguments.sections:
        if not _applies(name, toolchain):
            raise BenchError(f"the section {name} is about OCaml {_ONLY_ON[name]} alone, "
                             f"and {here}")
    for allocator in arguments.allocators or ():
        if allocator not in toolchain.allocators:
            raise BenchError(f"there is no allocator {allocator.name}: {here}, which has "
                             f"{', '.join(each.name for each in toolchain.allocators)}")
    for workload in catalogue.domains():
        if workload.name in arguments.only and toolchain.major < 5:
            raise BenchError(f"the workload {workload.name} needs OCaml 5, and {here}")


def main() -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args()
    if (arguments.svg or arguments.third_line) and "curve" not in arguments.sections:
        parser.error("--svg and --third-line need the section curve")
    seeded = arguments.first_seed or arguments.count
    if (seeded or arguments.shape) and "shapes" not in arguments.sections:
        parser.error("--first-seed, --count and --shape need the section shapes")
    if seeded and arguments.shape:
        parser.error("--shape cannot go with --first-seed or --count")
    first_seed = arguments.first_seed or 1
    toolchain = Toolchain.from_environment()
    _refuse_what_ocaml_lacks(arguments, toolchain)
    defaults = (["workloads"] if arguments.only
                else [name for name in _SECTIONS
                      if name not in _ON_REQUEST and _applies(name, toolchain)])
    sections = arguments.sections or defaults
    compared = [each for each in toolchain.allocators
                if each == toolchain.baseline or each in (arguments.allocators or allocators.ALL)]
    options = Options(
        toolchain=toolchain, runs=arguments.runs or _RUNS,
        curve_runs=arguments.runs or _CURVE_RUNS, scale=arguments.scale,
        only=arguments.only, allocators=compared,
        limit_s=arguments.timeout, third_line=arguments.third_line,
        seeds=range(first_seed, first_seed + (arguments.count or _SHAPES)), shapes=arguments.shape,
        svg=arguments.svg or toolchain.build / "bench" / "performance.svg")
    _print_method(options)
    targets = [target for name in sections
               for target in _SECTIONS[name](options)]
    if targets:
        report.heading("Targets")
        report.verdicts(targets)
