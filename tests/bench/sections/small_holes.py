"""Next-fit's worst case: a heap of small holes that grows in small steps."""
from dataclasses import replace
from pathlib import Path

from harness import callgrind, catalogue, measure, report
from harness.allocators import NEXT_FIT, TREE
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROJECT
from harness.program import Job, tree_allocations
from harness.report import Target, at_least, at_most

_SIZE = 8_000_000
_HEAP_INCREMENT = "i=124k"
_SOURCE_FOLDERS = (PROJECT / "alloc", PROJECT / "integration")
# The marker calls this for each pointer that it follows, not for each block
# that is allocated.
_PAGE_LOOKUP = PROJECT / "integration" / "ocaml4" / "tree" / "lookup.c"
# Next-fit is meant to be slow here, so it gets longer than elsewhere.
_LIMIT_FACTOR = 3


def _instructions_per_block(job: Job, options: Options) -> float:
    def path(file: str) -> Path:
        # Debug information is relative to the folder where make ran.
        return (options.toolchain.build.parent / file).resolve()

    def is_ours(file: str) -> bool:
        return any(map(path(file).is_relative_to, _SOURCE_FOLDERS))

    report.progress(f"{job.name} {job.arguments[0]} under Callgrind")
    profile, _, stderr = callgrind.profile(job, TREE)
    instructions = profile.self_cost(is_ours) - profile.self_cost(
        lambda file: path(file) == _PAGE_LOOKUP)
    if instructions == 0:
        raise BenchError("Callgrind saw no code from alloc/ or integration/ "
                         f"of {PROJECT}: build the runtime from there with -g")
    return instructions / tree_allocations(job, stderr)


def _speed_target(job: Job, options: Options) -> Target:
    limit_s = options.limit_s * _LIMIT_FACTOR
    report.progress(f"{job.name} {job.arguments[0]}")
    results = measure.compare(job, (NEXT_FIT, TREE), options.runs, limit_s)
    tree_s = results[TREE].cpu_s()
    finished = NEXT_FIT in results
    next_fit_s = results[NEXT_FIT].cpu_s() if finished else limit_s
    report.table(["Allocator", "CPU time"], [
        [NEXT_FIT.name, f"{next_fit_s:.3f} s" if finished
         else f"> {limit_s} s"],
        [TREE.name, f"{tree_s:.3f} s"]])
    target = at_least("small_holes: speed-up over next-fit",
                      next_fit_s / tree_s, 4)
    return target if finished else replace(target, figure=f"> {target.figure}")


def run(options: Options) -> list[Target]:
    folder = catalogue.named("small_holes").build(options.toolchain)
    tenth, full = (
        Job(folder, (str(catalogue.scaled(size, options.scale)),),
            (_HEAP_INCREMENT,)) for size in (_SIZE // 10, _SIZE))
    report.heading("Small holes")
    report.paragraph(f"`OCAMLRUNPARAM={_HEAP_INCREMENT} small_holes "
                     f"{full.arguments[0]}`. Instructions are those of "
                     "alloc/ and integration/, with sweeping and with the "
                     "copying of promoted blocks, but without the marker's "
                     "page lookup.")
    speed = _speed_target(full, options)
    tenth_cost = _instructions_per_block(tenth, options)
    full_cost = _instructions_per_block(full, options)
    report.table(["Size", "The tree's instructions per block"],
                 [[tenth.arguments[0], f"{tenth_cost:.1f}"],
                  [full.arguments[0], f"{full_cost:.1f}"]])
    return [speed,
            at_most("small_holes: instructions per block, ten times the size",
                    full_cost / tenth_cost, 1.5)]
