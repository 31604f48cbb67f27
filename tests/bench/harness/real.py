"""Real programs, linked from their libraries with each runtime."""
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from . import compiler, process, report
from .catalogue import scaled
from .paths import PROGRAMS, REAL_JOB
from .program import Job, prove_on_tree
from .toolchain import Toolchain

DEFAULT_SPACE_OVERHEAD = 120
NOT_LINKABLE = ("Debian has no library with the code of menhir or of dune, so only the section "
                "`preload` runs them.")

_SOURCES = PROGRAMS / "real"
_FRAMA_C = Path("/usr/lib/frama-c")
# coqc sets these unless it finds OCAMLRUNPARAM, which every timed run has.
_COQC_SPACE_OVERHEAD = 200
_COQC_PARAMS = ("s=32M", f"o={_COQC_SPACE_OVERHEAD}")
_FILTERS = 8


@dataclass(frozen=True)
class Program:
    name: str
    job: Callable[[Toolchain, float], Job]
    # Libraries that it needs from Debian, each with the package that has it. A relative path
    # starts at OCaml's standard library.
    libraries: Mapping[Path, str] = field(default_factory=dict)
    space_overhead: int = DEFAULT_SPACE_OVERHEAD

    def obstacle(self, toolchain: Toolchain) -> str | None:
        """Why it cannot be linked, if it cannot."""
        if self.libraries and not toolchain.is_debians:
            return f"{self.name} is left out: its libraries are for Debian's own OCaml."
        folder = Path(toolchain.config("standard_library"))
        missing = [package for path, package in self.libraries.items()
                   if not (folder / path).is_file()]
        if missing:
            return f"{self.name} is left out: it needs Debian's {' and '.join(missing)}."
        return None


def _prepare(folder: Path, name: str, scale: float) -> None:
    """The inputs are those that the section `preload` gives to Debian's binary."""
    process.run([str(REAL_JOB), "prepare", name, "large" if scale >= 1 else "small"], folder)


def _coqc(toolchain: Toolchain, scale: float) -> Job:
    folder = toolchain.link("coqc", [_SOURCES / "coqc_main.ml"],
                            ["-thread", "-rectypes", "-linkall"], packages="coq-core.toplevel")
    _prepare(folder, "coqc", scale)
    (folder / "Empty.v").write_text("", "utf-8")
    prove_on_tree(Job(folder, ("-noinit", "Empty.v")))
    return Job(folder, ("Input.v",), _COQC_PARAMS, products=("Input.vo",))


def _js_of_ocaml(toolchain: Toolchain, scale: float) -> Job:
    main = _SOURCES / f"ocaml{toolchain.major}" / "js_of_ocaml_main.ml"
    folder = toolchain.link("js_of_ocaml", [main], ["-linkall"],
                            packages="js_of_ocaml-compiler.runtime-files")
    _prepare(folder, "js_of_ocaml", scale)
    job = Job(folder, ("input.byte", "output.js"), products=("output.js",))
    prove_on_tree(job)
    return job


def _c_program(scale: float) -> str:
    """A chain of filters in an endless loop. It needs no preprocessor."""
    template = Template((_SOURCES / "filter.c.in").read_text("utf-8"))
    rng = random.Random(0)
    indices = range(1, scaled(_FILTERS, scale) + 1)
    return "\n".join([
        "volatile int sensor;", "static struct { int next; } state0;",
        *(template.substitute(index=index, earlier=rng.randrange(index), length=rng.randint(4, 24),
                              modulus=rng.randint(10, 999)) for index in indices),
        "int main(void) {", "  for (int value = 0;;) {",
        *(f"    value = filter{index}(value + sensor % 100);" for index in indices), "  }", "}\n"])


def frama_c_arguments(folder: Path, scale: float) -> tuple[str, ...]:
    """Write a C program into the folder. These arguments have Eva analyse it."""
    (folder / "input.i").write_text(_c_program(scale), "utf-8")
    return "-eva", "-eva-slevel", "10", "input.i"


def _frama_c(toolchain: Toolchain, scale: float) -> Job:
    folder = toolchain.link(
        "frama-c", [], ["-linkall", "-I", str(_FRAMA_C), "frama-c.cmxa", "boot.cmx"],
        packages="findlib,ocamlgraph,unix,str,dynlink,zarith,yojson,bigarray,ppx_deriving.runtime")
    prove_on_tree(Job(folder, ("-no-autoload-plugins", "-version")))
    arguments = (*frama_c_arguments(folder, scale), "-eva-log", "a:eva.log")
    # frama-c takes the current folder from PWD.
    return Job(folder, arguments, environment={"PWD": str(folder)}, products=("eva.log",))


ALL = (
    Program(compiler.NAME, compiler.job),
    Program("coqc", _coqc,
            {Path("coq-core/toplevel/toplevel.cmxa"): "libcoq-core-ocaml-dev"},
            _COQC_SPACE_OVERHEAD),
    Program("js_of_ocaml", _js_of_ocaml,
            {Path("js_of_ocaml-compiler/js_of_ocaml_compiler.cmxa"): "libjs-of-ocaml-dev"}),
    Program("frama-c", _frama_c,
            {_FRAMA_C / "frama-c.cmxa": "frama-c-base",
             Path("ppx_deriving/runtime/ppx_deriving_runtime.cmxa"):
             "libppx-deriving-ocaml-dev"}))


def linkable(toolchain: Toolchain, selects: Callable[[str], bool]) -> list[Program]:
    """Those of the selected programs that can be linked. The report says why the others cannot."""
    selected = [each for each in ALL if selects(each.name)]
    obstacles = [each.obstacle(toolchain) for each in selected]
    if any(obstacles):
        report.paragraph(" ".join(filter(None, obstacles)))
    return [each for each, obstacle in zip(selected, obstacles) if obstacle is None]
