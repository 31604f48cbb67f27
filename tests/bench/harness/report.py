"""The report, in Markdown on standard output."""
import sys
from collections.abc import Sequence
from dataclasses import dataclass

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Target:
    """A measured figure beside the bound that it should keep."""

    name: str
    figure: str
    bound: str
    met: bool


def at_least(name: str, value: float, bound: float, unit: str = "×") -> Target:
    return Target(name, f"{value:.3f}{unit}", f"at least {bound:.3g}{unit}",
                  value >= bound)


def at_most(name: str, value: float, bound: float, unit: str = "×") -> Target:
    return Target(name, f"{value:.3f}{unit}", f"at most {bound:.3g}{unit}",
                  value <= bound)


def megabytes(size_bytes: float) -> str:
    return f"{size_bytes / MEGABYTE:.1f} MB"


def progress(message: str) -> None:
    """Tell someone who is watching what takes the time."""
    if sys.stderr.isatty():
        print(f"... {message}", file=sys.stderr)


def paragraph(text: str) -> None:
    print(text, end="\n\n", flush=True)


def heading(title: str) -> None:
    paragraph(f"## {title}")


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A column of names, then columns of figures, aligned for a terminal."""
    widths = [max(3, *map(len, column))
              for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]

    def line(row: Sequence[str]) -> str:
        figures = map(str.rjust, row[1:], widths[1:])
        return f"| {' | '.join([row[0].ljust(widths[0]), *figures])} |"

    paragraph("\n".join(map(line, [header, rule, *rows])))


def verdicts(targets: Sequence[Target]) -> None:
    table(["Figure", "Measured", "Target", "Result"],
          [[target.name, target.figure, target.bound,
            "met" if target.met else "short"] for target in targets])
