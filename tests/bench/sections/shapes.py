"""A hunt for cliffs among generated shapes of program."""
from collections.abc import Sequence
from statistics import geometric_mean

from harness import duel, report
from harness.duel import Duel
from harness.errors import BenchError
from harness.options import Options
from harness.program import Job
from harness.report import Target
from shapes import generator, program

# A generated shape that takes this long on the stock heap is left out.
_STOCK_LIMIT_S = 3
# One run is noisy, so a shape that comes within this factor of missing a target is run again.
_MARGIN = 1.05
_LEAST_LISTED = 5


def _screen(job: Job, options: Options) -> Duel | None:
    baseline = options.toolchain.baseline
    if options.shapes:
        return duel.fight(job, baseline, options.runs, limit_s=None)
    first = duel.fight(job, baseline, 1, _STOCK_LIMIT_S)
    if first and first.misses(_MARGIN) and options.runs > 1:
        return duel.fight(job, baseline, options.runs, limit_s=None)
    return first


def _list_worst(title: str, worst_first: Sequence[tuple[str, Duel]], missed: int) -> None:
    listed = worst_first[:max(missed, _LEAST_LISTED)]
    duel.table(title, listed)
    report.paragraph("\n".join([
        "```sh", *(f"{program.rerun_command(each.job)} # {name}" for name, each in listed), "```"]))


def run(options: Options) -> list[Target]:
    toolchain = options.toolchain
    descriptions = (
        {f"shape {index + 1}": each for index, each in enumerate(options.shapes)}
        or {f"seed {seed}": generator.description(seed, with_domains=toolchain.major >= 5)
            for seed in options.seeds})
    folder = program.build(toolchain)
    duels, left_out = {}, []
    for name, description in descriptions.items():
        report.progress(f"{name}: {description}")
        result = _screen(program.job(folder, description, options.scale), options)
        if result:
            duels[name] = result
        else:
            left_out.append(name)
    if not duels:
        raise BenchError(f"every shape takes over {_STOCK_LIMIT_S} s on the stock heap")

    slow = sum(each.speed < duel.LEAST_SPEED for each in duels.values())
    large = sum((each.rss or 0) > duel.MOST_RSS for each in duels.values())
    report.heading("Shapes")
    report.paragraph(
        "Speed and RSS are the tree's, as ratios to the stock heap's. A generated shape runs once, "
        f"and afresh if it is near to missing a target. Shapes: {len(duels)}. Too slow: {slow}. "
        f"Too large: {large}. Geometric mean of the speeds: "
        f"{geometric_mean(each.speed for each in duels.values()):.3f}.")
    if left_out:
        report.paragraph(f"Left out for taking over {_STOCK_LIMIT_S} s on the stock heap: "
                         f"{', '.join(left_out)}.")
    _list_worst("Slowest", sorted(duels.items(), key=lambda each: each[1].speed), slow)
    if len(duels) > _LEAST_LISTED:
        _list_worst("Largest", sorted(duels.items(), key=lambda each: -(each[1].rss or 0)), large)
    return duel.targets("Shapes", duels)
