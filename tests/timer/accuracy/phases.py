"""usage: phases.py TREEALLOC OCAMLOPT

Compares each phase's share of the CPU time, as `treealloc time` reports it, with the share that
`perf record` finds in the same run. It runs the workloads with domains, on both heaps of OCaml 5.
"""
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

_WORKLOADS = Path(__file__).resolve().parents[2] / "workloads" / "domains"
_SIZE_SHARE = 0.25

# A sample belongs to the innermost function on its stack that is listed here. The markers are
# listed because their frames may be larger than the part of the stack that perf copies.
_PHASES = {
    "mark": re.compile(r"do_some_marking|mark|mark_slice\w*|ephe_mark|ta_mark\w*"),
    "sweep": re.compile(r"caml_sweep|ephe_sweep|ta_\w*sweep\w*"),
    "minor": re.compile(r"caml_empty_minor_heap_promote|oldify_\w+|ta_copier\w*|ta_promote\w*"),
    "other": re.compile(r"\w*stw_\w+|caml_try_run_on_all_domains\w*|major_collection_slice"
                        r"|caml_empty_minor_heaps_once|\w*_barrier\w*"),
}
_KEYS = {"minor": "minor_s", "mark": "mark_s", "sweep": "sweep_s", "other": "other_gc_s"}


def _run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def _phase_of(stack: str) -> str | None:
    for frame in stack.splitlines()[1:]:
        function = frame.split()[-1].partition(".")[0]
        for phase, pattern in _PHASES.items():
            if pattern.fullmatch(function):
                return phase
    return None


def _shares(folder: Path, treealloc: str, command: list[str]) -> dict[str, tuple[float, float]]:
    """Our percentage and perf's, for each phase of one run."""
    _run(folder, "perf", "record", "--quiet", "--no-buildid", "-e", "cpu-clock", "-F", "1000",
         "--call-graph", "dwarf,4096", "-o", "samples", treealloc, "time", "--json", "report",
         "--", *command)
    text = _run(folder, "perf", "script", "--no-inline", "-i", "samples", "-F", "comm,ip,sym")
    stacks = [stack for stack in text.strip().split("\n\n")
              if not stack.lstrip().startswith(("treealloc", "perf"))]
    counts = Counter(_phase_of(stack.strip()) for stack in stacks)
    report = json.loads((folder / "report").read_text(encoding="utf-8"))
    return {phase: (100 * report[key] / report["cpu_s"], 100 * counts[phase] / len(stacks))
            for phase, key in _KEYS.items()}


def main(treealloc: str, ocamlopt: str) -> None:
    print("| Workload | Heap |", " | ".join(f"{phase} | perf" for phase in _KEYS), "|")
    print("|---|---|" + "--:|" * 2 * len(_KEYS))
    worst = 0.0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for line in (_WORKLOADS / "sizes").read_text(encoding="utf-8").splitlines():
            name, size = line.split()
            shutil.copy(_WORKLOADS / f"{name}.ml", folder)
            _run(folder, ocamlopt, "-g", f"{name}.ml", "-o", "workload")
            command = ["./workload", str(round(int(size) * _SIZE_SHARE))]
            for heap, words in (("stock", command), ("tree", [treealloc, "run", "--", *command])):
                shares = _shares(folder, treealloc, words)
                cells = (f"{share:.1f}%" for pair in shares.values() for share in pair)
                print(f"| {name} | {heap} |", " | ".join(cells), "|", flush=True)
                del shares["other"]  # it is a lower bound where domains have to share a CPU
                worst = max(worst, *(abs(ours - theirs) for ours, theirs in shares.values()))
    print(f"Minor, mark and sweep differ by up to {worst:.1f} points.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), sys.argv[2])
