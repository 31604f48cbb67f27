"""Links programs with the stock runtime and with the tree."""
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import process
from .errors import BenchError


@dataclass(frozen=True)
class Toolchain:
    build: Path
    ocamlopt: str

    @staticmethod
    def from_environment() -> "Toolchain":
        name = os.environ.get("TREEALLOC_BUILD")
        if not name:
            raise BenchError("TREEALLOC_BUILD does not name the build/ "
                             "folder: run this through make")
        build = Path(name).resolve()
        archive = build / "lib" / "libasmrun_tree.a"
        if not archive.is_file():
            raise BenchError(f"{archive} is missing: run make first")
        ocamlopt = os.environ.get("OCAMLOPT") or "ocamlopt"
        return Toolchain(build, process.require_tool(ocamlopt, "ocaml"))

    def treealloc(self, *arguments: str) -> list[str]:
        """A command line of the command that was built."""
        return [str(self.build / "bin" / "treealloc"), *arguments]

    def config(self, variable: str) -> str:
        command = [self.ocamlopt, "-config-var", variable]
        return process.run(command, self.build).stdout.strip()

    def folder(self, name: str) -> Path:
        """A folder for generated files."""
        folder = self.build / "bench" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def link(self, name: str, sources: Sequence[Path],
             flags: Sequence[str] = (), variant: str = "_tree") -> Path:
        """Build `stock` and `tree` in a folder of their own, and return it.

        Nothing is cached, so no figure comes from an outdated runtime.
        """
        folder = self.folder(name)
        # ocamlopt writes its objects beside their sources.
        for source in sources:
            shutil.copyfile(source, folder / source.name)
        inputs = [*flags, *(source.name for source in sources)]
        ours = ["-I", str(self.build / "lib"), "-runtime-variant", variant]
        process.run([self.ocamlopt, *inputs, "-o", "stock"], folder)
        process.run([self.ocamlopt, *ours, *inputs, "-o", "tree"], folder)
        return folder
