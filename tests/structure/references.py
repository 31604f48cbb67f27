"""usage: references.py SOURCE_TREE

Prints each link, and each path in backquotes, of the README and docs/*.md that leads nowhere, and
fails if there is one.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]*))?\)")
# A capital letter marks a placeholder, as in tests/NAME/. A release's folder may be an example.
PATH = re.compile(
    r"`((?:alloc|checker|timer|command|integration|fuzz|tests|docs)/(?![^`]*/releases/)"
    r"[a-z0-9_./-]*)[` ]"
)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken(top: Path, page: Path) -> Iterator[str]:
    text = page.read_text("utf-8")
    for file, anchor in LINK.findall(text):
        target = page.parent / file if file else page
        if not target.exists():
            yield file
        elif anchor and anchor not in anchors(target):
            yield f"{file}#{anchor}"
    yield from (path for path in PATH.findall(text) if not (top / path).exists())


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    top = Path(sys.argv[1])
    pages = [top / "README.md", *sorted(top.glob("docs/*.md"))]
    found = [f"{page.name}: there is no {name}" for page in pages for name in broken(top, page)]
    for line in found:
        print(line)
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
