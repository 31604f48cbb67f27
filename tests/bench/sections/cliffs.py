"""Programs and shapes on which the tree was once much slower or larger than the stock heap."""
from harness import catalogue, duel, report
from harness.errors import BenchError
from harness.options import Options
from harness.paths import KEPT_SHAPES
from harness.report import Target
from shapes import program


def run(options: Options) -> list[Target]:
    toolchain = options.toolchain
    jobs = {each.name: each.job(toolchain, options.scale)
            for each in catalogue.cliffs() if options.selects(each.name)}
    kept = {name: description for name, description in program.read_named(KEPT_SHAPES).items()
            if options.selects(name)
            and (toolchain.major >= 5 or not program.has_domains(description))}
    if kept:
        folder = program.build(toolchain)
        jobs |= {name: program.job(folder, description, options.scale)
                 for name, description in kept.items()}
    if not jobs:
        raise BenchError(f"--only names no cliff that runs on OCaml {toolchain.version}")
    duels = {}
    for name, job in jobs.items():
        report.progress(name)
        result = duel.fight(job, toolchain.baseline, options.runs, limit_s=None)
        assert result is not None
        duels[name] = result

    report.heading("Cliffs")
    report.paragraph("Speed and RSS are the tree's, as ratios to the stock heap's.")
    duel.table("Cliff", list(duels.items()))
    return duel.targets("Cliffs", duels)
