"""A real program: ocamlopt, relinked, compiling a large generated file."""
import os
import random
import shlex
from dataclasses import replace
from pathlib import Path
from string import Template

from . import process
from .catalogue import scaled
from .errors import BenchError
from .paths import PROGRAMS
from .program import Job, prove_on_tree
from .toolchain import Toolchain

NAME = "ocamlopt"
_MODULES = 160
_LIBRARIES = ("-I", "+compiler-libs", "ocamlcommon.cmxa", "ocamloptcomp.cmxa",
              "optmain.cmx")
# Each type with a constant, and an integer that is computed from a value.
_FIELD_TYPES = (
    ("int", "1", "{}"),
    ("float", "0.5", "truncate {}"),
    ("string", '"text"', "String.length {}"),
    ("int list", "[ 1; 2 ]", "List.fold_left ( + ) 0 {}"),
    ("int option", "Some 3", "Option.value {} ~default:0"),
)


def _module(template: Template, rng: random.Random, index: int) -> str:
    """Fill the template in. A module uses one of those before it."""
    fields = list(enumerate(rng.choices(_FIELD_TYPES, k=rng.randint(3, 10))))
    cases = list(enumerate(rng.choices(_FIELD_TYPES, k=rng.randint(4, 16))))
    return template.substitute(
        index=index,
        earlier=rng.randrange(index),
        fields="; ".join(f"f{i} : {kind}" for i, (kind, _, _) in fields),
        defaults="; ".join(f"f{i} = {value}" for i, (_, value, _) in fields),
        weight=" + ".join(size.format(f"r.f{i}")
                          for i, (_, _, size) in fields),
        constructors=" ".join(f"| Op{i} of {kind} * expr"
                              for i, (kind, _, _) in cases),
        evaluations=" ".join(f"| Op{i} (x, e) -> {size.format('x')} + "
                             f"({rng.randint(2, 99)} * eval env e)"
                             for i, (_, _, size) in cases),
        rewrites=" ".join(f"| Op{i} (x, Op{rng.randrange(len(cases))} (_, e))"
                          f" | Pair (Op{i} (x, e), Const {i})"
                          f" -> Op{i} (x, simplify e)" for i, _ in cases))


def _source(modules: int) -> str:
    template = Template((PROGRAMS / "interpreter.ml.in").read_text("utf-8"))
    rng = random.Random(0)
    return "\n".join([
        "module Language0 = struct let run (n : int) = n end",
        *(_module(template, rng, index + 1) for index in range(modules))])


def _path_without_assembler(toolchain: Toolchain) -> str:
    """A PATH on which the assembler does nothing, and so takes no time.

    No option of ocamlopt stops between writing assembly and assembling it.
    """
    assembler = shlex.split(toolchain.config("asm"))[0]
    if os.sep in assembler:
        raise BenchError(f"cannot leave {assembler} out of the timing, "
                         "because ocamlopt does not look for it on PATH")
    stand_in = toolchain.folder("no_assembler") / assembler
    stand_in.unlink(missing_ok=True)
    stand_in.symlink_to(process.require_tool("true", "coreutils"))
    return os.pathsep.join([str(stand_in.parent), *os.get_exec_path()])


def job(toolchain: Toolchain, scale: float) -> Job:
    libraries = Path(toolchain.config("standard_library"), "compiler-libs")
    if not (libraries / "ocamloptcomp.cmxa").is_file():
        raise BenchError(f"{libraries} lacks the compiler's libraries: "
                         "install Debian's ocaml-compiler-libs package")
    folder = toolchain.link(NAME, [], _LIBRARIES)
    (folder / "small.ml").write_text(_source(1), "utf-8")
    (folder / "large.ml").write_text(_source(scaled(_MODULES, scale)), "utf-8")
    large = Job(folder, ("-c", "-g", "-S", "large.ml"),
                environment={"PATH": _path_without_assembler(toolchain)},
                products=("large.s", "large.cmi", "large.cmx"))
    prove_on_tree(replace(large, arguments=("-c", "small.ml")))
    return large
