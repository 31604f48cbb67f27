"""Where the sources are."""
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
WORKLOADS = PROJECT / "tests" / "workloads"
KEPT_SHAPES = WORKLOADS / "cliffs" / "shapes"
PROGRAMS = PROJECT / "tests" / "bench" / "programs"
