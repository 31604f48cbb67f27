"""Run OCaml's own test suite on the compiler of build/compiler."""
import argparse
import fnmatch
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from verdicts import Tally, read_exceptions

_HERE = Path(__file__).resolve().parent
_COMPILER = Path("build/compiler").resolve()
_LOGS = Path("build/testsuite").resolve()

# The tests of the collector, of weak pointers, ephemerons and finalisers, of
# Marshal, Memprof, callbacks and threads, of the rest of the C interface, and
# of domains and effects. Not every release has every folder.
_CHECKED = (
    "misc", "gc-roots", "ephe-c-api", "lazy", "lib-lazy", "lib-obj",
    "lib-hashtbl", "lib-marshal", "statmemprof", "callback", "embedded",
    "lib-threads", "lib-systhreads", "c-api", "runtime-C-exceptions",
    "runtime-objects", "lib-bigarray*", "regression/*", "tool-ocaml",
    "backtrace", "weak-ephe-final", "compaction", "parallel", "lib-domain",
    "lib-sync", "lib-atomic", "effects", "effect-syntax")

_NOT_INHERITED = ("MAKE", "MFLAGS", "OCAML", "CAML", "TREEALLOC")
_ENVIRONMENT = {name: value for name, value in os.environ.items()
                if not name.startswith(_NOT_INHERITED)}


def _call(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, env=_ENVIRONMENT, check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def _prepare_copy(ocaml: Path) -> None:
    """Make OCAML a copy of the built compiler, in which the suite can run."""
    _call("cp", "-a", _COMPILER / "ocaml", ocaml, folder=_COMPILER)
    shutil.copy(_LOGS / "witness.so", ocaml)
    # The driver has the tree's path built in. In OCaml 4, the driver's own
    # makefile writes that path; in OCaml 5, configure does.
    config = ocaml / "ocamltest/ocamltest_config.ml"
    if (ocaml / "ocamltest/Makefile").exists():
        config.unlink()
        _call("make", "-s", "ocamltest.opt", folder=ocaml / "ocamltest")
        _call("make", "-s", "lib", "tools", folder=ocaml / "testsuite")
    else:
        config.write_text(re.sub(
            r"(?m)^let ocamlsrcdir = .*",
            lambda _: f"let ocamlsrcdir = {{path|{ocaml}|path}}",
            config.read_text()))
        _call("make", "-s", "ocamltest/ocamltest.opt", folder=ocaml)


def _use_runtime(ocaml: Path, variant: str) -> None:
    archives = _COMPILER / (
        "ocaml/runtime" if variant == "_stock" else "runtimes/build/lib")
    _call(_HERE.parent.parent / "integration/build/compiler/use-runtime",
          ocaml, archives, variant, folder=ocaml)


def _run_folder(ocaml: Path, folder: str, log: Path) -> tuple[int, str, str]:
    """Its status, its output, and what the witness saw."""
    witness = log.with_suffix(".witness")
    witness.touch()
    with log.open("w") as output:
        status = subprocess.call(
            ["make", "-s", "exec-ocamltest", f"DIR=tests/{folder}"],
            cwd=ocaml / "testsuite", stdin=subprocess.DEVNULL, stdout=output,
            stderr=output, env={
                **_ENVIRONMENT,
                "OCAMLTESTDIR": str(ocaml / "_ocamltest" / log.stem),
                "LD_PRELOAD": str(ocaml / "witness.so"),
                "WITNESS_LOG": str(witness)})
    return (status, log.read_text(errors="replace"),
            witness.read_text(errors="replace"))


def _folders(ocaml: Path, *pattern_lists: list[str]) -> list[str]:
    """The folders of tests that match a pattern of every list."""
    found = _call("../ocamltest/ocamltest.opt", "-find-test-dirs", "tests",
                  folder=ocaml / "testsuite").split()
    names = sorted(path.removeprefix("tests/") for path in found)
    return [name for name in names if all(
        any(fnmatch.fnmatch(name, pattern) for pattern in patterns)
        for patterns in pattern_lists)]


def _run_variant(ocaml: Path, variant: str, folders: list[str]) -> Tally:
    logs = _LOGS / variant
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    print(f"Running {len(folders)} folders on {variant}, with logs in {logs}",
          flush=True)
    tally = Tally(variant, read_exceptions(_HERE / "exceptions", variant))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda folder: _run_folder(
            ocaml, folder, logs / f"{folder.replace('/', '_')}.log"), folders)
        for folder, result in zip(folders, results):
            tally.add(folder, *result)
    print(tally.summary(), flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("allocator", choices=("tree", "stock"))
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="FOLDER")
    parser.add_argument("--variants", nargs="+", required=True,
                        choices=("_tree", "_tree_check", "_stock"))
    arguments = parser.parse_args()
    if not (_COMPILER / "ocaml/testsuite/tests").is_dir():
        sys.exit("OCAML_SOURCE has no testsuite/tests: use a release's tarball")
    # With --with-alloc=stock, the variant _tree has the runtime's allocator.
    on_tree = arguments.allocator == "tree"
    variants = arguments.variants if on_tree else ["_tree"]

    # A copy, since each variant takes the runtime's place in it, and since the
    # suite cannot run in a path with a space.
    tallies = []
    with tempfile.TemporaryDirectory() as scratch:
        ocaml = Path(scratch, "ocaml")
        _prepare_copy(ocaml)
        chosen = _folders(ocaml, arguments.patterns)
        if not chosen:
            sys.exit(f"no folder of the suite matches {arguments.patterns}")
        checked = _folders(ocaml, arguments.patterns, list(_CHECKED))
        for variant in variants:
            folders = checked if variant == "_tree_check" else chosen
            if folders:
                _use_runtime(ocaml, variant)
                runtime = variant if on_tree and variant != "_stock" else "stock"
                tallies.append(_run_variant(ocaml, runtime, folders))

    passed = sum(tally.passed for tally in tallies)
    failed = sum(len(tally.failures) for tally in tallies)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main())
