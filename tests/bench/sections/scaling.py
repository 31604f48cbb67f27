"""How the cost of one allocation grows with the heap and with its holes."""
from collections.abc import Sequence
from dataclasses import dataclass

from harness import callgrind, report
from harness.allocators import TREE, Allocator
from harness.catalogue import scaled
from harness.errors import BenchError
from harness.options import Options
from harness.paths import PROGRAMS
from harness.program import Job, number_after, tree_allocations
from harness.report import Target, at_most

_SOURCES = (PROGRAMS / "holes_stubs.c", PROGRAMS / "holes.ml")
_ENTRY = "caml_alloc_shr"
_SMALL_CALLER = "holes_allocate_small"
# The tree's promotion has the allocator inlined, so there is no call to count
# inside a minor collection.
_MINOR_COLLECTION = "caml_empty_minor_heap"
# Few enough to fit in the smallest heap's holes, so that no heap must grow.
_ALLOCATIONS = 40_000
# Half of the blocks die, and a few of their holes merge.
_BLOCKS = 2_100_000
_SMALL, _LARGE, _FEW_HOLES = "a tenth", "many holes", "few holes"
# Each heap's blocks, and the length of its runs of dead blocks.
_HEAPS = {_SMALL: (_BLOCKS // 10, 1), _LARGE: (_BLOCKS, 1),
          _FEW_HOLES: (_BLOCKS, _BLOCKS // 100)}


@dataclass(frozen=True)
class Cost:
    heap_bytes: int
    holes: int
    per_block: float
    per_large_block: float
    per_promotion: float


def _count(calls: Sequence[callgrind.Calls]) -> int:
    return sum(each.count for each in calls)


def _instructions(calls: Sequence[callgrind.Calls]) -> int:
    return sum(each.instructions for each in calls)


def _cost(job: Job, allocator: Allocator, allocations: int) -> Cost:
    profile, stdout, stderr = callgrind.profile(
        job, allocator, ["--instr-atstart=no"])
    if allocator == TREE:
        tree_allocations(job, stderr)
    calls = profile.calls_to(_ENTRY)
    large = [each for each in calls if each.caller != _SMALL_CALLER]
    collections = profile.calls_to(_MINOR_COLLECTION)
    if _count(calls) != allocations or not collections:
        raise BenchError(
            f"on {allocator.name}, Callgrind saw {_count(calls)} calls of "
            f"{_ENTRY} for {allocations} allocations, and "
            f"{_count(collections)} of {_MINOR_COLLECTION}")
    if not large:
        raise BenchError("no block is large: raise --scale")
    return Cost(number_after("heap_bytes=", stdout),
                number_after("holes=", stdout),
                _instructions(calls) / allocations,
                _instructions(large) / _count(large),
                _instructions(collections) / allocations)


def run(options: Options) -> list[Target]:
    report.heading("Scaling")
    allocations = scaled(_ALLOCATIONS, options.scale)
    report.paragraph(
        f"Instructions inside `{_ENTRY}` for each of the same "
        f"{allocations} allocations. Blocks and holes have 1 to 4256 words. "
        "One in 64 is large: over 256 words. The last column is all that "
        "the minor collections run, copying included, for each of as many "
        "young blocks that they promote.")
    folder = options.toolchain.link("holes", _SOURCES)
    costs: dict[tuple[Allocator, str], Cost] = {}
    for allocator in options.toolchain.peers:
        for heap, sizes in _HEAPS.items():
            report.progress(f"{allocator.name}, {heap}, under Callgrind")
            arguments = (*(scaled(size, options.scale) for size in sizes),
                         allocations)
            job = Job(folder, tuple(map(str, arguments)))
            costs[allocator, heap] = _cost(job, allocator, allocations)
    report.table(
        ["Heap", "Size", "Holes", "Per block", "Per large block",
         "Per promotion"],
        [[f"{allocator.name}, {heap}", report.megabytes(cost.heap_bytes),
          str(cost.holes), f"{cost.per_block:.1f}",
          f"{cost.per_large_block:.1f}", f"{cost.per_promotion:.1f}"]
         for (allocator, heap), cost in costs.items()])
    large = costs[TREE, _LARGE]
    return [at_most("Instructions per allocation, ten times the heap",
                    large.per_block / costs[TREE, _SMALL].per_block, 2),
            at_most(f"Instructions per allocation, {large.holes} holes",
                    large.per_block / costs[TREE, _FEW_HOLES].per_block, 2)]
