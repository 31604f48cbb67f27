"""The description of a shape, from a seed."""
import math
import random
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from . import model
from .phase import Phase

_Choice = TypeVar("_Choice")

_BUDGET_NS = 0.4e9
_MOST_BYTES = 600e6
_LEAST_LIVE_BYTES, _MOST_LIVE_BYTES = 5e4, 3e8

# Each axis has its values, with their weights.
_ITEMS = {"bytes": 4, "floats": 2, "array": 3, "list": 3, "custom": 1, "bigarray": 2}
# Ranges of words. The last is 100 MB.
_SIZES = {(1, 1): 1, (2, 16): 5, (16, 256): 4, (256, 8192): 4, (8192, 262_144): 4,
          (262_144, 12_500_000): 3, (12_500_000, 12_500_000): 1}
_SPREADS = {"fixed": 3, "log": 3, "mixed": 2, "shifting": 2}
_TOUCHES = {"all": 3, "part": 1, "none": 2}
_LIVES = {"fifo": 3, "lifo": 2, "random": 3, "few": 2, "immortal": 1}
_VIAS = {"none": 12, "marshal": 2, "weak": 1, "ephemeron": 1, "finalise": 1}
_EVENTS = {"none": 10, "minor": 1, "major": 1, "full_major": 2, "compact": 2, "stat": 1,
           "marshal": 1}
_AFTERS = {"drop": 2, "keep": 1, "thin": 1}
# How many domains, and how many times they start.
_DOMAINS = {(0, 1): 14, (2, 1): 2, (4, 1): 1, (8, 1): 1, (1, 40): 1, (3, 12): 1}
_CONTROLS = {"space_overhead": (20, 40, 200, 400), "max_overhead": (50, 1_000_000),
             "minor_heap_size": (4096, 32_768, 4_194_304),
             "major_heap_increment": (5, 100, 65_536, 4_194_304), "custom_major_ratio": (10, 200)}
_CONTROL_CHANCE = 0.07
_PHASES = {1: 4, 2: 4, 3: 2}
_ROUNDS = {1: 6, 3: 2, 10: 1}


def _pick(rng: random.Random, weights: Mapping[_Choice, int]) -> _Choice:
    return rng.choices(list(weights), list(weights.values()))[0]


def _log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _phase(rng: random.Random, with_domains: bool, budget_ns: float) -> Phase:
    """A phase that has no steps or slots yet."""
    spread = _pick(rng, _SPREADS)
    words = [round(_log_uniform(rng, *_pick(rng, _SIZES)))
             for _ in range(1 if spread == "fixed" else 2)]
    domains, spawns = _pick(rng, _DOMAINS)
    control = tuple((name, rng.choice(values)) for name, values in _CONTROLS.items()
                    if rng.random() < _CONTROL_CHANCE)
    phase = Phase(
        item=_pick(rng, _ITEMS), low_words=min(words), high_words=max(words), spread=spread,
        touch=_pick(rng, _TOUCHES), life=_pick(rng, _LIVES), via=_pick(rng, _VIAS),
        event=_pick(rng, _EVENTS), after=_pick(rng, _AFTERS), control=control,
        domains=domains if with_domains else 0, spawns=math.ceil(spawns * budget_ns / _BUDGET_NS))
    if phase.via in ("weak", "ephemeron"):
        # OCaml 5 itself can corrupt a weak table whose domain ends: see docs/testing.md.
        phase = replace(phase, domains=0)
    most_words = model.most_words(phase, budget_ns, _MOST_BYTES)
    return replace(phase, low_words=min(phase.low_words, most_words),
                   high_words=min(phase.high_words, most_words))


def description(seed: int, with_domains: bool) -> str:
    """A seed that draws no domains has the same shape with and without them."""
    rng = random.Random(seed)
    rounds, count = _pick(rng, _ROUNDS), _pick(rng, _PHASES)
    budget_ns = _BUDGET_NS / rounds / count
    parts = [f"rounds={rounds}"] if rounds > 1 else []
    kept = model.EMPTY
    for index in range(count):
        phase = _phase(rng, with_domains, budget_ns)
        live_bytes = _log_uniform(rng, _LEAST_LIVE_BYTES, _MOST_LIVE_BYTES)
        if phase.life == "immortal":
            # Such a phase ends when its table is full, so only a large table takes any time.
            live_bytes = _MOST_LIVE_BYTES
        if index == count - 1:
            phase = replace(phase, after="drop")
        phase, kept = model.sized(phase, live_bytes, kept, budget_ns, _MOST_BYTES)
        parts.append(phase.describe())
    return "/".join(parts)
