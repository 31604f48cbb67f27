"""Links programs with the stock runtime and with the tree."""
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import process
from .allocators import BEST_FIT, FIRST_FIT, NEXT_FIT, STOCK, TREE, Allocator
from .errors import BenchError
from .paths import PROJECT

_ASK_RELEASES = PROJECT / "integration" / "build" / "ask-releases"


@dataclass(frozen=True)
class Toolchain:
    build: Path
    ocamlopt: str
    version: str
    # What treealloc can do on this OCaml: see integration/build/releases.
    capabilities: frozenset[str]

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
        ocamlopt = process.require_tool(os.environ.get("OCAMLOPT") or "ocamlopt", "ocaml")
        version = process.run([ocamlopt, "-version"], build).stdout.strip()
        capabilities = process.run([str(_ASK_RELEASES), "capabilities", version], build).stdout
        return Toolchain(build, ocamlopt, version, frozenset(capabilities.split()))

    @property
    def major(self) -> int:
        """4 for OCaml 4, and 5 for OCaml 5."""
        return int(self.version.partition(".")[0])

    @property
    def is_debians(self) -> bool:
        """Whether Debian's libraries were compiled by this very OCaml."""
        return Path(self.ocamlopt).resolve().parent == Path("/usr/bin")

    @property
    def baseline(self) -> Allocator:
        """What a program gets by default, to which every ratio refers."""
        return BEST_FIT if "freelist" in self.capabilities else STOCK

    @property
    def peers(self) -> tuple[Allocator, Allocator]:
        return self.baseline, TREE

    @property
    def allocators(self) -> tuple[Allocator, ...]:
        """All that this OCaml can run on."""
        older = (NEXT_FIT, FIRST_FIT) if "freelist" in self.capabilities else ()
        return *older, *self.peers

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
             flags: Sequence[str] = (), variant: str = "_tree", packages: str = "") -> Path:
        """Build `stock` and `tree` in a folder of their own, and return it.

        Nothing is cached, so no figure comes from an outdated runtime.
        `packages` are findlib's, with commas between them.
        """
        folder = self.folder(name)
        # ocamlopt writes its objects beside their sources.
        for source in sources:
            shutil.copyfile(source, folder / source.name)
        inputs = [*flags, *(source.name for source in sources)]
        ours = ["-I", str(self.build / "lib"), "-runtime-variant", variant]
        ocamlopt = [self.ocamlopt]
        if packages:
            ocamlopt = [process.require_tool("ocamlfind", "ocaml-findlib"), "ocamlopt", "-linkpkg",
                        "-package", packages]
        process.run([*ocamlopt, *inputs, "-o", "stock"], folder)
        process.run([*ocamlopt, *ours, *inputs, "-o", "tree"], folder)
        return folder
