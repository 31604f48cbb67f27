"""The allocators under comparison."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Allocator:
    name: str
    runtime: str
    gc_params: tuple[str, ...] = ()
    # A linear free list can take hours, so these runs get a CPU limit.
    slow: bool = False
    tree_options: str = ""


NEXT_FIT = Allocator("next-fit", "stock", ("a=0",), slow=True)
FIRST_FIT = Allocator("first-fit", "stock", ("a=1",), slow=True)
BEST_FIT = Allocator("best-fit", "stock", ("a=2",))
# OCaml 5's heap of size classes, which has no policy to choose.
STOCK = Allocator("stock", "stock")
TREE = Allocator("tree", "tree")

ALL = (NEXT_FIT, FIRST_FIT, BEST_FIT, STOCK, TREE)


def tree_with(options: str) -> Allocator:
    """The tree under a setting of TREEALLOC_OPTIONS."""
    return Allocator(f"tree, {options}", TREE.runtime, tree_options=options)
