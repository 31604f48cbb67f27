"""One phase of a shape. programs/shape/description.ml says what each field means."""
import math
from dataclasses import dataclass

WORD_BYTES = 8


@dataclass(frozen=True)
class Phase:
    item: str
    low_words: int
    high_words: int
    spread: str
    touch: str
    life: str
    via: str
    event: str
    after: str
    domains: int
    spawns: int
    # Fields of Gc.control, with their values.
    control: tuple[tuple[str, int], ...]
    steps: int = 1
    slots: int = 1
    every: int = 1

    @property
    def mean_words(self) -> float:
        low, high = self.low_words, self.high_words
        if low == high:
            return low
        if self.spread == "mixed":
            return (15 * low + high) / 16
        return (high - low) / math.log(high / low)

    def describe(self) -> str:
        """Without the keys that have no effect."""
        keys: dict[str, str | int] = {"item": self.item, "words": self.low_words}
        if self.low_words != self.high_words:
            keys |= {"words": f"{self.low_words}-{self.high_words}", "spread": self.spread}
        if self.item not in ("list", "custom"):
            keys["touch"] = self.touch
        keys |= {"life": self.life, "steps": self.steps}
        if self.life != "immortal":
            keys["slots"] = self.slots
        if self.via != "none":
            keys["via"] = self.via
        if self.event != "none":
            keys |= {"event": self.event, "every": self.every}
        if self.after != "drop":
            keys["after"] = self.after
        if self.domains:
            keys |= {"domains": self.domains, "spawns": self.spawns}
        return ",".join(f"{key}={value}" for key, value in (*keys.items(), *self.control))
