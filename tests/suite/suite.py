"""Run OCaml's own test suite on the compiler of build/compiler."""
import argparse
import fnmatch
import os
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
# Marshal, Memprof, callbacks and threads, and of the rest of the C interface.
_CHECKED = (
    "misc", "gc-roots", "ephe-c-api", "lazy", "lib-lazy", "lib-obj",
    "lib-hashtbl", "lib-marshal", "statmemprof", "callback", "embedded",
    "lib-threads", "lib-systhreads", "c-api", "runtime-C-exceptions",
    "runtime-objects", "lib-bigarray*", "regression/*", "tool-ocaml",
    "backtrace")

_NOT_INHERITED = ("MAKE", "MFLAGS", "OCAML", "CAML", "TREEALLOC")
_ENVIRONMENT = {name: value for name, value in os.environ.items()
                if not name.startswith(_NOT_INHERITED)}


def _call(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, env=_ENVIRONMENT, check=True,
                          stdout=subprocess.PIPE, text=True).stdout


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
    arguments = parser.parse_args()

    # A copy, since the checker takes the runtime's place in it, and since the
    # suite cannot run in a path with a space.
    with tempfile.TemporaryDirectory() as scratch:
        ocaml = Path(scratch, "ocaml")
        _call("cp", "-a", _COMPILER / "ocaml", ocaml, folder=_COMPILER)
        shutil.copy(_LOGS / "witness.so", ocaml)
        # The driver has the tree's path built in.
        (ocaml / "ocamltest/ocamltest_config.ml").unlink()
        _call("make", "-s", "ocamltest.opt", folder=ocaml / "ocamltest")
        folders = _folders(ocaml, arguments.patterns)
        if not folders:
            sys.exit(f"no folder of the suite matches {arguments.patterns}")
        _call("make", "-s", "lib", "tools", folder=ocaml / "testsuite")
        on_tree = arguments.allocator == "tree"
        tallies = [_run_variant(ocaml, "_tree" if on_tree else "stock", folders)]

        folders = _folders(ocaml, arguments.patterns, list(_CHECKED))
        if on_tree and folders:
            _call(_HERE.parent.parent / "integration/build/compiler/use-runtime",
                  ocaml, _COMPILER / "runtimes/build/lib", "_tree_check",
                  folder=ocaml)
            tallies.append(_run_variant(ocaml, "_tree_check", folders))

    passed = sum(tally.passed for tally in tallies)
    failed = sum(len(tally.failures) for tally in tallies)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main())
