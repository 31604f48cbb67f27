"""Sizes a phase by a rough model of its cost on the stock heap.

A model, unlike a trial run, gives a seed the same shape on every machine. Costs are in nanoseconds.
"""
from dataclasses import dataclass, replace

from .phase import WORD_BYTES, Phase

_LARGEST_YOUNG_WORDS = 256
_TOUCHED = {"all": 1.0, "part": 0.25, "none": 0.0}
_PAGE_BYTES = 4096
_FAULT_NS_PER_BYTE = 0.6
_SPAWN_NS = 600_000
# An explicit collection, in cycles of the major collector.
_CYCLES = {"none": 0, "minor": 0, "major": 1.5, "full_major": 3, "compact": 6, "stat": 2}
# What `via` adds for each item.
_VIA_NS = {"none": 0, "marshal": 200, "weak": 700, "ephemeron": 600, "finalise": 60}
_EVENTS_SHARE = 0.4
_KEPT = {"drop": 0.0, "thin": 1 / 16, "keep": 1.0}


@dataclass(frozen=True)
class Load:
    """What some items weigh, and what one cycle of the collector spends on them."""

    heap_bytes: float = 0
    outside_bytes: float = 0
    cycle_ns: float = 0

    def plus(self, other: "Load", times: float) -> "Load":
        return Load(self.heap_bytes + times * other.heap_bytes,
                    self.outside_bytes + times * other.outside_bytes,
                    self.cycle_ns + times * other.cycle_ns)

    @property
    def all_bytes(self) -> float:
        return self.heap_bytes + self.outside_bytes


# The runtime's own data, and the least heap that it works in.
EMPTY = Load(heap_bytes=1e6, cycle_ns=60_000)


def _blocks(phase: Phase) -> float:
    """In one item."""
    return 1 + phase.mean_words / {"list": 3, "custom": 4}.get(phase.item, float("inf"))


def _item(phase: Phase) -> Load:
    """With its slot in the table."""
    size_bytes = phase.mean_words * WORD_BYTES
    extra_bytes = 16 + (100 if phase.via in ("weak", "ephemeron", "finalise") else 0)
    if phase.item == "bigarray":
        return Load(56 + extra_bytes, size_bytes, 40)
    scan_ns = 1.5 * phase.mean_words if phase.item == "array" else 0
    return Load(size_bytes + extra_bytes, 0, 15 + 10 * _blocks(phase) + scan_ns)


def _written_bytes(phase: Phase) -> float:
    """Of one item."""
    size_bytes = _item(phase).all_bytes
    if phase.item in ("array", "list", "custom") or phase.via in ("marshal", "weak"):
        return size_bytes
    return max(min(size_bytes, _PAGE_BYTES), size_bytes * _TOUCHED[phase.touch])


def _copy_ns(phase: Phase) -> float:
    """For Marshal to write and read one item."""
    per_word = {"array": 20, "list": 12, "custom": 40}.get(phase.item, 10)
    return 80 + per_word * phase.mean_words


def _growth(phase: Phase) -> float:
    """The heap's size over that of the live data."""
    return 1.3 + dict(phase.control).get("space_overhead", 120) / 100


def _step_ns(phase: Phase, live: Load) -> float:
    item = _item(phase)
    make_ns = 35 + _VIA_NS[phase.via] + 0.15 * _written_bytes(phase) + 3 * _blocks(phase)
    if phase.item == "array":
        make_ns += 5 * phase.mean_words * _TOUCHED[phase.touch]
    if phase.item == "bigarray":
        make_ns += 150 + 0.2 * _written_bytes(phase)
    if phase.via == "marshal":
        make_ns += _copy_ns(phase)
    dies_young = phase.life == "few" and phase.mean_words <= _LARGEST_YOUNG_WORDS
    promoted = 0.1 if dies_young and phase.via != "finalise" else 1
    bytes_per_cycle = live.heap_bytes * (_growth(phase) - 1.3) / 2
    collect_ns = live.cycle_ns * item.all_bytes / bytes_per_cycle
    miss_ns = 100 if phase.life == "random" and live.heap_bytes > 8e6 else 0
    alone_ns = make_ns + miss_ns + promoted * (20 * _blocks(phase) + collect_ns)
    # Domains spin while they wait for each other.
    return alone_ns * (1 + phase.domains / 2)


def _event_ns(phase: Phase, live: Load, slots: int) -> float:
    if phase.event == "none":
        return 0
    if phase.event == "marshal":
        return 2000 + slots * _copy_ns(phase)
    moving_ns = 0.6 * live.heap_bytes if phase.event == "compact" else 0
    return 3000 + 50_000 * phase.domains + _CYCLES[phase.event] * live.cycle_ns + moving_ns


def _plan(phase: Phase, slots: int, kept: Load, budget_ns: float) -> Phase:
    """As many steps and events as the time allows, with this many slots."""
    live = kept.plus(_item(phase), slots)
    growth = 1 if phase.life == "immortal" else _growth(phase)
    left_ns = budget_ns - slots * _written_bytes(phase) * growth * _FAULT_NS_PER_BYTE
    left_ns -= phase.domains * phase.spawns * _SPAWN_NS
    event_ns = _event_ns(phase, live, slots)
    events = max(1, int(_EVENTS_SHARE * left_ns / event_ns)) if event_ns else 0
    steps = max(0, int((left_ns - events * event_ns) / _step_ns(phase, live)))
    if phase.life == "immortal":
        steps = min(steps, slots)
    return replace(phase, slots=slots, steps=steps, every=max(1, steps // max(1, events)))


def _steps_to_fill(phase: Phase) -> int:
    return phase.slots * {"immortal": 1, "few": 32}.get(phase.life, 2)


def sized(phase: Phase, live_bytes: float, kept: Load, budget_ns: float,
          most_bytes: float) -> tuple[Phase, Load]:
    """A phase with about this much live data, or less if it would exceed the time or the memory.

    `kept` is what earlier phases have left alive. The result has what this one adds to it.
    """
    item = _item(phase)
    copies = 2 if phase.event == "marshal" else 0
    room_bytes = most_bytes / (_growth(phase) + copies) - kept.all_bytes
    # At the end of a shifting phase, every slot may hold an item of the largest size.
    shifts = phase.spread == "shifting" and phase.life != "immortal"
    slot_bytes = item.all_bytes * ((phase.high_words / phase.mean_words) ** 0.5 if shifts else 1)
    slots = max(1, int(min(live_bytes, room_bytes) / slot_bytes))
    plan = _plan(phase, slots, kept, budget_ns)
    while plan.slots > 1 and plan.steps < _steps_to_fill(plan):
        plan = _plan(phase, plan.slots * 3 // 4, kept, budget_ns)
    plan = replace(plan, steps=max(plan.steps, 1 if phase.life == "immortal" else 3))
    return plan, kept.plus(item, plan.slots * _KEPT[phase.after])


def most_words(phase: Phase, budget_ns: float, most_bytes: float) -> int:
    """The largest item of which the time and the memory allow a few."""
    large = replace(phase, low_words=10**6, high_words=10**6)
    live = EMPTY.plus(_item(large), 1)
    item_ns = (_step_ns(large, live) + _event_ns(large, live, 1)
               + _written_bytes(large) * _FAULT_NS_PER_BYTE)
    copies = 2 * ((phase.via in ("marshal", "weak")) + (phase.event == "marshal"))
    items = (3.5 + _growth(phase) + copies) * max(1, phase.domains)
    return max(1, int(min(10**6 * budget_ns / (3 * max(1, phase.domains) * item_ns),
                          most_bytes / WORD_BYTES / items)))
