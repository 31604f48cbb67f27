"""Reads a program's time at a given peak RSS from its curve over space_overhead."""
import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise


@dataclass(frozen=True, order=True)
class Point:
    rss_bytes: float
    cpu_s: float


class Place(Enum):
    """Where a size lies."""

    WITHIN = "on the curve"
    ABOVE = "above the curve"
    BELOW = "below the curve"


def time_at(curve: Iterable[Point], rss_bytes: float) -> tuple[float, Place]:
    """Between two points, the curve is a straight line on logarithmic scales.

    It is not extended past its ends: there the time is the nearest end's.
    """
    points = sorted(curve)
    if rss_bytes < points[0].rss_bytes:
        return points[0].cpu_s, Place.BELOW
    for left, right in pairwise(points):
        if left.rss_bytes <= rss_bytes < right.rss_bytes:
            share = (math.log(rss_bytes / left.rss_bytes)
                     / math.log(right.rss_bytes / left.rss_bytes))
            return left.cpu_s * math.pow(right.cpu_s / left.cpu_s, share), Place.WITHIN
    last = points[-1]
    return last.cpu_s, Place.WITHIN if rss_bytes == last.rss_bytes else Place.ABOVE
