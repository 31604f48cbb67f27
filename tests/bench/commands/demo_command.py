"""Show one program on OCaml's own allocators and on the tree."""
import argparse

from harness import catalogue, measure, report
from harness.allocators import BEST_FIT, NEXT_FIT, STOCK, TREE
from harness.paths import PROJECT
from harness.toolchain import Toolchain

_WORKLOAD = "token_stream"
_STORY = "a lexer keeps a few of many short-lived tokens"
_RUNS = 4
_LIMIT_S = 10
_ROLES = {NEXT_FIT: "OCaml's default up to 4.12",
          BEST_FIT: "OCaml's default in 4.13 and 4.14",
          STOCK: "OCaml 5's own heap",
          TREE: "treealloc"}
_IN_WORDS = {2: "two", 3: "three"}


def _against(ratio: float) -> str:
    return f"{abs(ratio - 1):.0%} {'less' if ratio < 1 else 'more'}"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    toolchain = Toolchain.from_environment()
    workload = catalogue.named(_WORKLOAD)
    shown = [each for each in _ROLES if each in toolchain.allocators]
    report.paragraph(
        f"In {workload.source.relative_to(PROJECT)}, {_STORY}.\n"
        f"Running it {_RUNS} times on each of {_IN_WORDS[len(shown)]} allocators, with OCaml "
        f"{toolchain.version}'s default GC settings...")
    results = measure.compare(workload.job(toolchain, 1), shown, _RUNS,
                              _LIMIT_S, slow_runs=_RUNS)

    print(f"  {'':9}{'CPU time':>10}{'peak memory':>14}")
    for allocator in shown:
        time, memory = f"> {_LIMIT_S} s", "-"
        if allocator in results:
            time = f"{results[allocator].cpu_s():.2f} s"
            memory = report.megabytes(results[allocator].peak_rss_bytes())
        print(f"  {allocator.name:9}{time:>10}{memory:>14}   {_ROLES[allocator]}")

    tree, peer = results[TREE], results[toolchain.baseline]
    print("\nThe output is the same. The tree takes "
          f"{_against(tree.cpu_s() / peer.cpu_s())} time and "
          f"{_against(tree.peak_rss_bytes() / peer.peak_rss_bytes())} memory "
          f"than {toolchain.baseline.name}.\n"
          "To put your own program on it:\n\n"
          "  ocamlopt -I build/lib -runtime-variant _tree main.ml")
