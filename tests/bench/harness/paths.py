"""Where the sources are."""
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
WORKLOADS = PROJECT / "tests" / "workloads"
PROGRAMS = PROJECT / "tests" / "bench" / "programs"
