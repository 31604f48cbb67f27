"""One job on the stock heap and on the tree, where either may take far too long."""
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import measure, report
from .allocators import TREE, Allocator
from .measure import Comparison, Series
from .program import Job
from .report import Target, at_least, at_most

LEAST_SPEED = 0.85
MOST_RSS = 1.15
# The tree is stopped when it has taken this many times the stock heap's time.
_PATIENCE = 8


@dataclass(frozen=True)
class Duel:
    job: Job
    stock: Series
    # None if the tree was stopped.
    tree: Series | None

    @property
    def speed(self) -> float:
        """If the tree was stopped, its speed is below this."""
        return self.stock.cpu_s() / self.tree.cpu_s() if self.tree else 1 / _PATIENCE

    @property
    def rss(self) -> float | None:
        return self.tree.peak_rss_bytes() / self.stock.peak_rss_bytes() if self.tree else None

    def misses(self, margin: float = 1) -> bool:
        """Whether it misses a target, or comes within this factor of missing one."""
        return self.speed < LEAST_SPEED * margin or (self.rss or 0) > MOST_RSS / margin


def fight(job: Job, baseline: Allocator, runs: int, limit_s: int | None) -> Duel | None:
    """Interleaved runs, which must agree. None if the stock heap's first reaches the CPU limit."""
    first = measure.sample(job, baseline, limit_s)
    if first is None:
        return None
    results: Comparison = {baseline: Series([first]), TREE: Series()}
    for allocator in list(measure.interleave((baseline, TREE), runs))[1:]:
        run = measure.sample(job, allocator,
                             math.ceil(_PATIENCE * first.cpu_s) if allocator == TREE else None)
        if run is None:
            break
        results[allocator].samples.append(run)
    measure.check_outputs_agree(job, results)
    return Duel(job, results[baseline], results[TREE] if results[TREE].samples else None)


def table(title: str, duels: Sequence[tuple[str, Duel]]) -> None:
    def cells(duel: Duel) -> list[str]:
        return [f"{duel.stock.cpu_s():.3f} s", f"{'' if duel.tree else '< '}{duel.speed:.3f}",
                report.megabytes(duel.stock.peak_rss_bytes()),
                "-" if duel.rss is None else f"{duel.rss:.3f}",
                f"{duel.stock.major_cycles():g}",
                f"{duel.tree.major_cycles():g}" if duel.tree else "-",
                str(len(duel.stock.samples))]

    report.table([title, "Stock CPU", "Speed", "Stock RSS", "RSS", "Stock cycles", "Tree cycles",
                  "Runs"], [[name, *cells(duel)] for name, duel in duels])


def targets(title: str, duels: Mapping[str, Duel]) -> list[Target]:
    slowest = min(duels, key=lambda name: duels[name].speed)
    found = [at_least(f"{title}: speed, worst ({slowest})", duels[slowest].speed, LEAST_SPEED)]
    sizes = {name: duel.rss for name, duel in duels.items() if duel.rss is not None}
    if sizes:
        largest = max(sizes, key=sizes.__getitem__)
        found.append(at_most(f"{title}: peak RSS, worst ({largest})", sizes[largest], MOST_RSS))
    return found
