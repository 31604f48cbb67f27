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

from harness import allocators, catalogue, compiler, report
from harness.allocators import BEST_FIT, Allocator
from harness.options import Options
from harness.report import Target
from harness.toolchain import Toolchain
from sections import (checker, curve, preload, scaling, small_holes, spike, startup, timer,
                      workloads)

_SECTIONS: dict[str, Callable[[Options], list[Target]]] = {
    "workloads": workloads.run,
    "small-holes": small_holes.run,
    "spike": spike.run,
    "startup": startup.run,
    "scaling": scaling.run,
    "curve": curve.run,
    "checker": checker.run,
    "preload": preload.run,
    "timer": timer.run,
}
_ON_REQUEST = ("curve", "checker", "preload", "timer")
_RUNS = 5
# The curve runs each program at five settings, and averages over programs.
_CURVE_RUNS = 2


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
    return [each for each in allocators.ALL
            if each.name in names or each == BEST_FIT]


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
    names = [each.name for each in catalogue.core() + catalogue.extra()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", type=_section, metavar="SECTION",
        help=f"{', '.join(_SECTIONS)} (default: all but {', '.join(_ON_REQUEST)}; "
        "with --only, just workloads)")
    parser.add_argument(
        "--runs", type=_count, metavar="N",
        help="runs of each program on best-fit and on the tree (default: "
        f"{_RUNS}, and {_CURVE_RUNS} in curve); next-fit and first-fit run once")
    parser.add_argument(
        "--scale", type=_factor, default=1.0, metavar="FACTOR",
        help="multiply every size by this (default: 1)")
    parser.add_argument(
        "--only", action="append", default=[], metavar="WORKLOAD",
        choices=[*names, compiler.NAME],
        help="in workloads, curve, preload and timer, run only this one; "
        "may be repeated: %(choices)s")
    parser.add_argument(
        "--allocators", type=_allocators, default=allocators.ALL,
        metavar="NAME,...",
        help="in workloads, which of next-fit, first-fit and tree to compare "
        "with best-fit (default: all)")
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
    return parser


def _print_method(options: Options) -> None:
    report.paragraph("# Benchmarks")
    report.paragraph(
        f"OCaml {options.toolchain.config('version')} on {os.cpu_count()} "
        f"{platform.machine()} cores. Interleaved runs of each program: "
        f"{options.runs}, but one on next-fit and first-fit. CPU time is the "
        "fastest run's, and other figures are medians. 1 MB is 1,000,000 "
        "bytes.")
    if options.scale != 1:
        report.paragraph(f"**Sizes are multiplied by {options.scale:g}. The "
                         "targets are meant for the full sizes.**")


def main() -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args()
    defaults = (["workloads"] if arguments.only
                else [name for name in _SECTIONS if name not in _ON_REQUEST])
    sections = arguments.sections or defaults
    if (arguments.svg or arguments.third_line) and "curve" not in sections:
        parser.error("--svg and --third-line need the section curve")
    toolchain = Toolchain.from_environment()
    options = Options(
        toolchain=toolchain, runs=arguments.runs or _RUNS,
        curve_runs=arguments.runs or _CURVE_RUNS, scale=arguments.scale,
        only=arguments.only, allocators=arguments.allocators,
        limit_s=arguments.timeout, third_line=arguments.third_line,
        svg=arguments.svg or toolchain.build / "bench" / "performance.svg")
    _print_method(options)
    targets = [target for name in sections
               for target in _SECTIONS[name](options)]
    if targets:
        report.heading("Targets")
        report.verdicts(targets)
