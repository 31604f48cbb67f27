"""Timed runs, interleaved so that a noisy spell hits every allocator."""
import resource
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from . import process
from .allocators import Allocator
from .errors import BenchError
from .program import Job, number_after

_PRINT_GC_STATS_AT_EXIT = "v=0x400"
_WORD_BYTES = 8


@dataclass(frozen=True)
class Sample:
    cpu_s: float
    wall_s: float
    peak_rss_bytes: int
    checksum: str
    stderr: str


@dataclass
class Series:
    """The runs of one job on one allocator."""

    samples: list[Sample] = field(default_factory=list)

    def numbers(self, label: str) -> list[int]:
        """What each run printed after a label on standard error."""
        return [number_after(label, run.stderr) for run in self.samples]

    def cpu_s(self) -> float:
        """The fastest run's time, since noise only ever adds to it."""
        return min(run.cpu_s for run in self.samples)

    def wall_s(self) -> float:
        """Likewise the fastest run's."""
        return min(run.wall_s for run in self.samples)

    def peak_rss_bytes(self) -> float:
        return statistics.median(run.peak_rss_bytes for run in self.samples)

    def top_heap_bytes(self) -> float:
        words = statistics.median(self.numbers("top_heap_words: "))
        return words * _WORD_BYTES

    def major_cycles(self) -> float:
        return statistics.median(self.numbers("major_collections: "))


# An allocator that reached the CPU limit has no entry.
Comparison = dict[Allocator, Series]


def sample(job: Job, allocator: Allocator,
           limit_s: int | None) -> Sample | None:
    """Run a job once. None means that it reached the CPU limit."""
    def set_limits() -> None:
        if limit_s is not None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (limit_s, limit_s + 1))

    # A child of Python starts with Python's peak RSS, so GNU time measures
    # that. Its clock has steps of 10 ms, so getrusage measures the time.
    rss_file = job.folder / "peak_rss_kib"
    command = [process.require_tool("time", "time"), "--format=%M",
               f"--output={rss_file}", *job.command(allocator)]
    settings = job.settings(allocator, _PRINT_GC_STATS_AT_EXIT)
    before_s = process.children_cpu_s()
    began_s = time.perf_counter()
    result = subprocess.run(
        command, cwd=job.folder, env=process.environment(settings),
        stdin=subprocess.DEVNULL, capture_output=True, text=True,
        preexec_fn=set_limits, check=False)
    wall_s = time.perf_counter() - began_s
    cpu_s = process.children_cpu_s() - before_s
    if limit_s is not None and result.returncode == 128 + signal.SIGXCPU:
        return None
    if result.returncode != 0:
        raise process.failure(command, result.returncode, result.stderr)
    return Sample(cpu_s, wall_s, int(rss_file.read_text(encoding="ascii")) * 1024,
                  job.take_checksum(result.stdout), result.stderr)


def interleave(allocators: Sequence[Allocator],
               runs: int) -> Iterator[Allocator]:
    """Each allocator `runs` times, with another one first in each round."""
    for turn in range(runs):
        first = turn % len(allocators)
        yield from allocators[first:]
        yield from allocators[:first]


def check_outputs_agree(job: Job, comparison: Comparison) -> None:
    outputs = {(allocator.name, run.checksum)
               for allocator, series in comparison.items()
               for run in series.samples}
    if len({checksum for _, checksum in outputs}) > 1:
        lines = (f"\n  {name}: {text}" for name, text in sorted(outputs))
        raise BenchError(f"{' '.join([job.name, *job.arguments])}: the outputs differ"
                         f"{''.join(lines)}")


def compare(job: Job, allocators: Sequence[Allocator], runs: int,
            limit_s: int, slow_runs: int = 1) -> Comparison:
    """Time a job on each allocator. Every run must give the same output.

    Slow allocators run at most `slow_runs` times, and only they have the CPU
    limit. One that reaches it is not run again, and keeps any runs that it
    has finished.
    """
    comparison: Comparison = {}
    stopped: set[Allocator] = set()
    for allocator in interleave(allocators, runs):
        if allocator in stopped:
            continue
        run = sample(job, allocator, limit_s if allocator.slow else None)
        if run is None:
            stopped.add(allocator)
            continue
        samples = comparison.setdefault(allocator, Series()).samples
        samples.append(run)
        if allocator.slow and len(samples) == slow_runs:
            stopped.add(allocator)
    check_outputs_agree(job, comparison)
    return comparison
