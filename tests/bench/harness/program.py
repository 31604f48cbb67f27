"""A program linked with both runtimes, and one way of running it."""
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import process
from .allocators import TREE, Allocator
from .errors import BenchError


@dataclass(frozen=True)
class Job:
    """A run of the executables `stock` and `tree` in a folder."""

    folder: Path
    arguments: tuple[str, ...] = ()
    gc_params: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    # Files that the run writes, which count as its output.
    products: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.folder.name

    def command(self, allocator: Allocator) -> list[str]:
        return [str(self.folder / allocator.runtime), *self.arguments]

    def settings(self, allocator: Allocator, *more: str) -> dict[str, str]:
        params = (*allocator.gc_params, *self.gc_params, *more)
        return {**self.environment, "OCAMLRUNPARAM": ",".join(params),
                "TREEALLOC_OPTIONS": allocator.tree_options}

    def take_checksum(self, stdout: str) -> str:
        """Sum up a run's output, and delete it so that none is reused."""
        parts = [stdout.strip()]
        for name in self.products:
            product = self.folder / name
            parts.append(hashlib.sha256(product.read_bytes()).hexdigest())
            product.unlink()
        return " ".join(parts)


def number_after(label: str, text: str) -> int:
    """The integer that follows a label in a program's messages."""
    match = re.search(rf"\b{re.escape(label)}(\d+)", text)
    if match is None:
        raise BenchError(f"expected '{label}NUMBER' in:\n{text.rstrip()}")
    return int(match[1])


def tree_allocations(job: Job, stderr: str) -> int:
    """How many blocks the tree served, in a run under stats=1."""
    for line in stderr.splitlines():
        if (line.startswith("treealloc:")
                and re.search(r"\ballocator=tree\b", line)):
            return number_after("allocations=", line)
    raise BenchError(
        f"{job.name} is not on the tree: TREEALLOC_OPTIONS=stats=1 does not "
        "report allocator=tree. Configure with --with-alloc=tree.")


def prove_on_tree(job: Job) -> None:
    """Fail unless the tree serves this job, which should be a short one."""
    settings = {**job.settings(TREE), "TREEALLOC_OPTIONS": "stats=1"}
    result = process.run(job.command(TREE), job.folder, settings)
    if tree_allocations(job, result.stderr) == 0:
        raise BenchError(f"the tree served no allocation in {job.name}")
