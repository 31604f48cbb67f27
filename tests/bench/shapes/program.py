"""The one program that acts out any shape."""
import re
import shlex
from pathlib import Path

from harness.catalogue import scaled
from harness.errors import BenchError
from harness.paths import PROGRAMS
from harness.program import Job, prove_on_tree
from harness.toolchain import Toolchain

_SOURCES = PROGRAMS / "shape"


def build(toolchain: Toolchain) -> Path:
    folder = toolchain.link("shape", [
        _SOURCES / f"ocaml{toolchain.major}" / "parallel.ml",
        *(_SOURCES / name for name in ("description.ml", "items.ml", "shape.ml"))])
    prove_on_tree(Job(folder, ("words=1000,steps=10",)))
    return folder


def job(folder: Path, description: str, scale: float) -> Job:
    """The scale multiplies how many items there are, and leaves their sizes."""
    return Job(folder, (re.sub(r"\b(steps|slots|every|spawns)=(\d+)",
                               lambda key: f"{key[1]}={scaled(int(key[2]), scale)}", description),))


def has_domains(description: str) -> bool:
    return re.search(r"\bdomains=0*[1-9]", description) is not None


def rerun_command(shape: Job) -> str:
    return f"make bench BENCH_FLAGS={shlex.quote(f'shapes --shape {shape.arguments[0]}')}"


def read_named(path: Path) -> dict[str, str]:
    """The descriptions in a file, by their names."""
    shapes = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        match line.partition("#")[0].split():
            case []:
                pass
            case [name, _] if name in shapes:
                raise BenchError(f"{path}: two shapes are called {name}")
            case [name, description]:
                shapes[name] = description
            case _:
                raise BenchError(f"{path}: '{line}' is not 'NAME DESCRIPTION'")
    return shapes
