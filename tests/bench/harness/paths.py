"""Where the sources are."""
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
WORKLOADS = PROJECT / "tests" / "workloads"
KEPT_SHAPES = WORKLOADS / "cliffs" / "shapes"
REAL_JOB = PROJECT / "tests" / "preload" / "real" / "job"
PROGRAMS = PROJECT / "tests" / "bench" / "programs"
