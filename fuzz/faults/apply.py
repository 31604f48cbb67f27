"""Applies the faults of the catalogue to source files, without running any harness."""

import argparse
import subprocess
import sys
from pathlib import Path

from catalogue import DOMAINS_FAULTS, FREELIST_FAULTS, PROGRAM_FAULTS, Fault

BY_NAME = {fault.name: fault for fault in FREELIST_FAULTS + DOMAINS_FAULTS + PROGRAM_FAULTS}


def staleness(fault: Fault, tree: Path, compiler: list[str], family: str) -> str | None:
    """Why the fault can no longer be planted, or None if it can.

    A rename can leave the right text in place and still break the wrong one, so the result is
    compiled too, unless it needs the headers of the other family of OCaml.
    """
    try:
        text = fault.planted_in((tree / fault.path).read_text())
    except (OSError, ValueError) as error:
        return str(error)
    if fault.path.startswith("integration/ocaml") and family not in Path(fault.path).parts:
        return None
    command = [*compiler, "-Werror=implicit-function-declaration", "-fsyntax-only", "-xc", "-"]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    return None if result.returncode == 0 else f"{fault.path} does not compile:\n{result.stderr}"


def check(tree: Path, compiler: list[str], family: str) -> None:
    stale = 0
    for fault in BY_NAME.values():
        reason = staleness(fault, tree, compiler, family)
        if reason is not None:
            print(f"{fault.name}: {reason}", file=sys.stderr)
            stale += 1
    print(f"{len(BY_NAME) - stale} passed, {stale} failed")
    if stale:
        sys.exit("these faults no longer apply to the source; update fuzz/faults/catalogue.py")


def plant(tree: Path, fault: Fault) -> None:
    path = tree / fault.path
    text = path.read_text()
    Path(f"{path}.right").write_text(text)
    path.write_text(fault.planted_in(text))
    print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="the top of a source tree")
    parser.add_argument("--family", default="ocaml4", help="of the headers that --check has")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument(
        "--plant",
        choices=BY_NAME,
        metavar="FAULT",
        help="change the fault's file, keep the original as FILE.right, and print FILE",
    )
    action.add_argument(
        "--check",
        nargs=argparse.REMAINDER,
        help="fail unless every fault applies, and compiles with the command that follows",
    )
    arguments = parser.parse_args()
    if arguments.plant is not None:
        plant(arguments.tree, BY_NAME[arguments.plant])
    elif arguments.check:
        check(arguments.tree, arguments.check, arguments.family)
    else:
        parser.error("--check needs the command of a C compiler")


if __name__ == "__main__":
    main()
