"""Child processes, in an environment that cannot skew a measurement."""
import os
import resource
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import BenchError

_NOT_INHERITED = (
    "OCAMLRUNPARAM", "CAMLRUNPARAM", "OCAMLPARAM", "TREEALLOC_OPTIONS")


def environment(settings: Mapping[str, str] | None = None) -> dict[str, str]:
    """The caller's environment without its OCaml settings, plus ours."""
    kept = {name: value for name, value in os.environ.items()
            if name not in _NOT_INHERITED}
    return {**kept, **(settings or {})}


def require_tool(name: str, package: str) -> str:
    """The absolute path of a program."""
    path = shutil.which(name)
    if path is None:
        raise BenchError(f"cannot find {name}: install Debian's {package} "
                         "package or its equivalent")
    return os.path.abspath(path)


def children_cpu_s() -> float:
    """The CPU time of all the children that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def failure(command: Sequence[str], status: int, stderr: str) -> BenchError:
    return BenchError(f"{shlex.join(command)} failed with status {status}\n"
                      f"{stderr.rstrip()}")


def run(command: Sequence[str], folder: Path,
        settings: Mapping[str, str] | None = None
        ) -> subprocess.CompletedProcess[str]:
    """Run an untimed command, which must succeed."""
    result = subprocess.run(
        command, cwd=folder, env=environment(settings), check=False,
        stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode != 0:
        raise failure(command, result.returncode, result.stderr)
    return result
