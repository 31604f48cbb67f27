"""What the command line asks of every section."""
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .allocators import Allocator
from .toolchain import Toolchain


@dataclass(frozen=True)
class Options:
    toolchain: Toolchain
    runs: int
    scale: float
    only: Sequence[str]
    allocators: Sequence[Allocator]
    limit_s: int
    svg: Path
    third_line: Allocator | None
    curve_runs: int
    seeds: range
    # Descriptions to run instead of those of the seeds.
    shapes: Sequence[str]

    def selects(self, workload: str) -> bool:
        return not self.only or workload in self.only
