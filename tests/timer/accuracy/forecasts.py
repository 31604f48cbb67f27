"""usage: forecasts.py TREEALLOC OCAMLOPT

Follows the first advice of `treealloc time` that has a forecast, and measures the outcome.
If OCAMLOPT is Debian's own it runs four of Debian's programs, and otherwise the workloads.
"""
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

_TESTS = Path(__file__).resolve().parents[2]
_JOB = str(_TESTS / "preload" / "real" / "job")
_REAL = ("coqc", "menhir", "js_of_ocaml", "ocamlopt")
_SIZE_SHARE = 0.5
_RUNS = 3

Report = dict[str, Any]


def _timed(folder: Path, command: list[str], parameters: str | None) -> Report:
    setting = {} if parameters is None else {"OCAMLRUNPARAM": parameters}
    subprocess.run(command, cwd=folder, env=os.environ | setting, check=True, capture_output=True)
    report: Report = json.loads((folder / "report").read_text(encoding="utf-8"))
    return report


def _parameters(setting: str, report: Report) -> str:
    """Both sizes are given, since coqc drops its own once OCAMLRUNPARAM is set."""
    sizes = {"s": report["settings"]["minor_heap_words"], "o": report["settings"]["space_overhead"]}
    text = setting.replace("minor_heap_size = ", "s=").replace("space_overhead = ", "o=")
    sizes.update(re.findall(r"\b([so])=(\w+)", text))
    return ",".join(f"{letter}={size}" for letter, size in sizes.items())


def _compare(name: str, run: Callable[[str | None], Report]) -> None:
    first = run(None)
    advice = next((each for each in first["diagnoses"] if each["saved_s"] is not None), None)
    if advice is None:
        print(f"| {name} | none | | | | | |", flush=True)
        return
    parameters = _parameters(advice["setting"], first)
    before, after = [first], [run(parameters)]
    for _ in range(_RUNS - 1):
        before.append(run(None))
        after.append(run(parameters))
    own_before, own_after = (1 - statistics.median(each["gc_share"] for each in runs)
                             for runs in (before, after))
    cpu_before, cpu_after = (min(each["cpu_s"] for each in runs) for runs in (before, after))
    more_bytes = after[0]["peak_rss_bytes"] - first["peak_rss_bytes"]
    print(f"| {name} | `{parameters}` | {advice['saved_s'] / first['cpu_s']:.0%} "
          f"| {1 - cpu_after / cpu_before:.0%} | {1 - own_before / own_after:.0%} "
          f"| {advice['more_bytes'] / 2**20:+.0f} | {more_bytes / 2**20:+.0f} |", flush=True)


def main(treealloc: str, ocamlopt: str) -> None:
    print("| Program | Advice | Forecast saving | CPU time | By GC share | Forecast MiB | RSS |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        time = [treealloc, "time", "--json", str(folder / "report"), "--"]
        if Path(shutil.which(ocamlopt) or ocamlopt).resolve().parent == Path("/usr/bin"):
            for name in _REAL:
                subprocess.run([_JOB, "prepare", name, "large"], cwd=folder, check=True)
                _compare(name, partial(_timed, folder, [_JOB, "run", name, *time]))
            return
        for sizes in (_TESTS / "workloads" / "sizes", _TESTS / "workloads" / "extra" / "sizes"):
            for name, size in map(str.split, sizes.read_text(encoding="utf-8").splitlines()):
                shutil.copy(sizes.with_name(f"{name}.ml"), folder)
                subprocess.run([ocamlopt, "-g", f"{name}.ml", "-o", "main"], cwd=folder, check=True)
                command = [*time, "./main", str(round(int(size) * _SIZE_SHARE))]
                _compare(name, partial(_timed, folder, command))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), sys.argv[2])
