"""`treealloc run` against the stock runtime, and against linking."""
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from harness import catalogue, measure, process, real, report
from harness.allocators import TREE, Allocator
from harness.measure import Comparison
from harness.options import Options
from harness.paths import REAL_JOB
from harness.program import Job, prove_on_tree
from harness.report import Target, at_most

_RUN = Allocator("run", "run")
# Each program, with Debian's package for it.
REAL = {"coqc": "coq", "ocamlopt": "ocaml", "menhir": "menhir", "js_of_ocaml": "js-of-ocaml",
        "frama-c": "frama-c-base", "dune": "ocaml-dune"}
# The scale of frama-c's input. The other programs get theirs from REAL_JOB.
_FRAMA_C_SCALES = {"small": 0.2, "large": 1}
# A cycle of the major collector more or less is worth about this much.
_NOISE = 1.03


def _launcher(options: Options) -> list[str]:
    return options.toolchain.treealloc("run", "--")


def _write_script(path: Path, command: Sequence[str]) -> None:
    path.unlink(missing_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', "utf-8")
    path.chmod(0o755)


def _cells(results: Comparison, baseline: Allocator, others: Sequence[Allocator]) -> list[str]:
    base = results[baseline]
    return [f"{base.cpu_s():.3f} s",
            *(f"{results[each].cpu_s() / base.cpu_s():.3f}" for each in others),
            report.megabytes(base.peak_rss_bytes()),
            *(f"{results[each].peak_rss_bytes() / base.peak_rss_bytes():.3f}"
              for each in others)]


def _workloads(options: Options) -> None:
    baseline = options.toolchain.baseline
    group: dict[str, Comparison] = {}
    for workload in catalogue.core():
        if options.selects(workload.name):
            report.progress(workload.name)
            job = workload.job(options.toolchain, options.scale)
            _write_script(job.folder / _RUN.runtime, [*_launcher(options), "./stock"])
            group[workload.name] = measure.compare(
                job, [baseline, _RUN, TREE], options.runs, options.limit_s)
    if not group:
        return
    rows = [[name, *_cells(results, baseline, [_RUN, TREE])] for name, results in group.items()]
    rows.append(["**geometric mean**", *(
        "" if column[0].endswith((" s", " MB")) else f"{geometric_mean(map(float, column)):.3f}"
        for column in list(zip(*rows))[1:])])
    report.table(["Workload", "CPU time", "run", "linked", "Peak RSS", "run", "linked"], rows)


def _real_job(options: Options, name: str, size: str) -> Job:
    """Its scripts drop OCAMLRUNPARAM, which would turn coqc's own settings off."""
    folder = options.toolchain.folder(f"real_{name}_{size}")
    # The words that follow the command are a launcher for the program.
    command = ["env", "-u", "OCAMLRUNPARAM"]
    if name == "frama-c":
        arguments = real.frama_c_arguments(folder, _FRAMA_C_SCALES[size])
        command += ["sh", "-c", f'exec "$@" /usr/bin/frama-c {shlex.join(arguments)}', "sh"]
    else:
        process.run([str(REAL_JOB), "prepare", name, size], folder)
        command += [str(REAL_JOB), "run", name]
    _write_script(folder / options.toolchain.baseline.runtime, command)
    for runtime in (_RUN.runtime, TREE.runtime):
        _write_script(folder / runtime, [*command, *_launcher(options)])
    return Job(folder)


def _instructions(job: Job, allocator: Allocator) -> int:
    """Of the program and its children, except the assembler and the linker."""
    for log in job.folder.glob("count.*"):
        log.unlink()  # an interrupted run may have left it
    result = process.run([
        *job.command(allocator), process.require_tool("valgrind", "valgrind"),
        "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null",
        f"--log-file={job.folder}/count.%p", "--trace-children=yes",
        "--trace-children-skip=*/as,*-as,*gcc*"], job.folder)
    total = 0
    for log in job.folder.glob("count.*"):
        counts = re.findall(r"I +refs: +([\d,]+)", log.read_text("utf-8"))
        total += sum(int(count.replace(",", "")) for count in counts)
    if total == 0:
        raise process.failure(job.command(allocator), 0, result.stderr)
    return total


def _real_programs(options: Options) -> list[Target]:
    baseline = options.toolchain.baseline
    rows, targets = [], []
    for name, package in REAL.items():
        if not options.selects(name):
            continue
        if not options.only and shutil.which(name) is None:
            report.paragraph(f"{name} is left out: it needs Debian's {package}.")
            continue
        process.require_tool(name, package)
        report.progress(name)
        small = _real_job(options, name, "small")
        prove_on_tree(small)
        counted = _instructions(small, _RUN) / _instructions(small, baseline)
        results = measure.compare(_real_job(options, name, "large"), [baseline, _RUN],
                                  options.runs, options.limit_s)
        rows.append([name, *_cells(results, baseline, [_RUN]), f"{counted:.3f}"])
        targets += [at_most(f"{name} under run, instructions", counted, _NOISE),
                    at_most(f"{name} under run, CPU time",
                            results[_RUN].cpu_s() / results[baseline].cpu_s(), _NOISE),
                    at_most(f"{name} under run, peak RSS",
                            results[_RUN].peak_rss_bytes() / results[baseline].peak_rss_bytes(),
                            _NOISE)]
    if rows:
        report.table(["Debian's", "CPU time", "run", "Peak RSS", "run", "Instructions"], rows)
    return targets


def run(options: Options) -> list[Target]:
    report.heading("Unmodified binaries")
    report.paragraph(
        f"Times and sizes are {options.toolchain.baseline.name}'s. The other columns are ratios to "
        "them, for the same binary under `treealloc run` and for one linked with `_tree`; lower is "
        "better. Instructions are counted on a smaller input.")
    _workloads(options)
    system = process.run(["/usr/bin/ocamlopt", "-version"], options.toolchain.build).stdout
    if system.split(".")[:2] != options.toolchain.version.split(".")[:2]:
        report.paragraph(f"Debian's programs are left out: they need OCaml {system.strip()}.")
        return []
    return _real_programs(options)
