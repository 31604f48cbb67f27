"""usage: includes.py SOURCE_TREE

Prints each #include of the product that breaks the rule of which folder may include which, and
fails if there is one. docs/contributing.md gives the reasons for the rule.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

OCAML = "caml/"
PORTABLE = ("alloc/", "checker/", "timer/")
ADAPTER = (*PORTABLE, OCAML, "integration/common/", "integration/preload/")

# What the files of each folder may include, besides their own folder and the system's headers.
# Every other folder of integration/ is a family of runtimes, and may include what ADAPTER lists.
MAY_INCLUDE: dict[str, tuple[str, ...]] = {
    "alloc/": (),
    "checker/": ("alloc/",),
    "timer/": (),
    "command/": PORTABLE,
    "integration/preload/": ("command/launch/protocol.h",),
    "integration/common/": ADAPTER,
}
PRODUCT = ("alloc", "checker", "timer", "command", "integration")
NOT_SYSTEM = (*PRODUCT, "fuzz", "tests", "caml")

INCLUDE = re.compile(r"\s*#\s*include\b\s*(.*)")
HEADER = re.compile(r'["<]([^">]+)[">]')


def folder_of(path: str) -> str:
    parts = path.split("/")
    return "/".join(parts[: 2 if parts[0] == "integration" else 1]) + "/"


def resolve(top: Path, source: str, header: str) -> str:
    """The header's path from the top of the tree. The compiler looks beside the source first."""
    beside = os.path.normpath(os.path.join(os.path.dirname(source), header))
    return beside if (top / beside).exists() else os.path.normpath(header)


def is_allowed(source: str, header: str) -> bool:
    if header.split("/")[0] not in NOT_SYSTEM:
        return True
    if source == "integration/common/family.h" and header == folder_of(header) + "family.h":
        return True
    folder = folder_of(source)
    return header.startswith((folder, *MAY_INCLUDE.get(folder, ADAPTER)))


def violations(top: Path, source: str) -> Iterator[str]:
    for number, line in enumerate((top / source).read_text("utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        if include is None:
            continue
        named = HEADER.match(include[1])
        if named is None:
            yield f"{source}:{number}: a macro hides which header is included"
        elif not is_allowed(source, header := resolve(top, source, named[1])):
            yield f"{source}:{number}: {folder_of(source)} may not include {header}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    top = Path(sys.argv[1])
    found: list[str] = []
    for folder in PRODUCT:
        sources = sorted((top / folder).rglob("*.[chS]"))
        if not sources:
            sys.exit(f"includes.py: there are no C files in {top / folder}")
        for source in sources:
            found += violations(top, str(source.relative_to(top)))
    for violation in found:
        print(violation)
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
