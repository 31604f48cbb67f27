"""The programs of tests/workloads, with their standard sizes."""
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import BenchError
from .paths import WORKLOADS
from .program import Job, prove_on_tree
from .toolchain import Toolchain


def scaled(size: int, scale: float) -> int:
    return max(1, round(size * scale))


@dataclass(frozen=True)
class Workload:
    source: Path
    size: int

    @property
    def name(self) -> str:
        return self.source.stem

    def build(self, toolchain: Toolchain,
              probes: Sequence[Path] = ()) -> Path:
        """Link the workload after any probes, and return its folder."""
        name = f"{self.name}_probed" if probes else self.name
        folder = toolchain.link(name, [*probes, self.source])
        prove_on_tree(Job(folder, (str(scaled(self.size, 0.01)),)))
        return folder

    def job(self, toolchain: Toolchain, scale: float) -> Job:
        return Job(self.build(toolchain), (str(scaled(self.size, scale)),))


def _read(folder: Path) -> list[Workload]:
    sizes = folder / "sizes"
    workloads = []
    for line in sizes.read_text(encoding="utf-8").splitlines():
        match line.split():
            case [name, size] if size.isdecimal():
                workloads.append(Workload(folder / f"{name}.ml", int(size)))
            case _:
                raise BenchError(f"{sizes}: '{line}' is not 'NAME SIZE'")
    return workloads


def core() -> list[Workload]:
    """The workloads on which the targets are set."""
    return _read(WORKLOADS)


def extra() -> list[Workload]:
    """Unlike workloads, which show whether a gain carries over."""
    return _read(WORKLOADS / "extra")


def domains() -> list[Workload]:
    """Workloads with several domains or with effects, which need OCaml 5."""
    return _read(WORKLOADS / "domains")


def cliffs() -> list[Workload]:
    """Programs on which the tree was once much slower or larger."""
    return _read(WORKLOADS / "cliffs")


def named(name: str) -> Workload:
    return {workload.name: workload for workload in core() + extra()}[name]
