"""Tests of the benchmarks' own logic, which bench.bats runs."""
import re
import tempfile
import unittest
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from harness import process
from harness.allocators import TREE, Allocator
from harness.errors import BenchError
from harness.paths import KEPT_SHAPES
from harness.toolchain import Toolchain
from harness.tradeoff import Place, Point, time_at
from shapes import generator, program

_SEEDS = range(1, 501)
_AXES = {
    "item": "bytes floats array list custom bigarray",
    "spread": "log mixed shifting",
    "touch": "all part none",
    "life": "fifo lifo random few immortal",
    "via": "marshal weak ephemeron finalise",
    "event": "minor major full_major compact stat marshal",
    "after": "keep thin",
}


def _values(with_domains: bool) -> dict[str, set[str]]:
    """All that the seeds give to each key."""
    values = defaultdict(set)
    for seed in _SEEDS:
        for key, value in re.findall(r"(\w+)=([\w-]+)", generator.description(seed, with_domains)):
            values[key].add(value)
    return values


class Generator(unittest.TestCase):
    def test_a_seed_has_one_shape_of_its_own(self) -> None:
        first, second = ([generator.description(seed, True) for seed in _SEEDS] for _ in range(2))
        self.assertEqual(first, second)
        self.assertEqual(len(set(first)), len(_SEEDS))

    def test_every_axis_is_covered(self) -> None:
        values = _values(with_domains=True)
        for key, expected in _AXES.items():
            self.assertEqual(values[key], set(expected.split()))
        for key in ("rounds", "domains", "spawns", "space_overhead", "max_overhead",
                    "minor_heap_size", "major_heap_increment", "custom_major_ratio"):
            self.assertGreater(len(values[key]), 1, key)
        words = [int(each) for value in values["words"] for each in value.split("-")]
        self.assertEqual((min(words), max(words) * 8), (1, 100_000_000))
        slots = list(map(int, values["slots"]))
        self.assertEqual(min(slots), 1)
        self.assertGreater(max(slots), 500_000)

    def test_ocaml_4_gets_no_domains(self) -> None:
        self.assertNotIn("domains", _values(with_domains=False))


class Interpolation(unittest.TestCase):
    curve = [Point(400, 1), Point(100, 4), Point(1600, 0.5)]

    def test_between_points(self) -> None:
        for rss_bytes, expected_s in (100, 4), (200, 2), (400, 1), (800, 0.5 ** 0.5), (1600, 0.5):
            cpu_s, place = time_at(self.curve, rss_bytes)
            self.assertAlmostEqual(cpu_s, expected_s)
            self.assertIs(place, Place.WITHIN)

    def test_outside_the_curve(self) -> None:
        self.assertEqual(time_at(self.curve, 99), (4, Place.BELOW))
        self.assertEqual(time_at(self.curve, 1601), (0.5, Place.ABOVE))

    def test_a_size_that_no_setting_changes(self) -> None:
        self.assertEqual(time_at([Point(100, 2)] * 3, 100), (2, Place.WITHIN))


class ShapeProgram(unittest.TestCase):
    toolchain: Toolchain
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        """Build in a folder that no running benchmark uses."""
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        toolchain = Toolchain.from_environment()
        Path(temporary.name, "lib").symlink_to(toolchain.build / "lib")
        cls.toolchain = replace(toolchain, build=Path(temporary.name))
        cls.folder = program.build(cls.toolchain)

    def checksum(self, description: str, allocator: Allocator = TREE, scale: float = 1) -> int:
        job = program.job(self.folder, description, scale)
        return int(process.run(job.command(allocator), self.folder).stdout)

    def assert_heaps_agree(self, description: str, scale: float = 1) -> None:
        with self.subTest(description):
            self.assertEqual(self.checksum(description, self.toolchain.baseline, scale),
                             self.checksum(description, TREE, scale))

    def test_every_value_of_every_axis(self) -> None:
        for key, values in _AXES.items():
            self.assert_heaps_agree("/".join(
                f"words=1-2000,steps=900,slots=100,every=400,{key}={value}"
                for value in values.split()))

    def test_generated_shapes(self) -> None:
        for seed in range(1, 7):
            self.assert_heaps_agree(generator.description(seed, self.toolchain.major >= 5), 0.002)

    def test_the_checksum_depends_on_the_work(self) -> None:
        self.assertNotEqual(self.checksum("steps=50,slots=9"), self.checksum("steps=51,slots=9"))

    def test_a_bad_description_is_refused(self) -> None:
        for description, cause in (("colour=red", "no key 'colour'"), ("slots=0", "1 or more"),
                                   ("life=long", "not one of fifo"), ("words=9-3", "LOW-HIGH"),
                                   ("steps=1/", "not KEY=VALUE")):
            with self.assertRaisesRegex(BenchError, cause):
                process.run([str(self.folder / TREE.runtime), description], self.folder)

    def test_the_kept_shapes_are_well_formed(self) -> None:
        """With no round, the program only reads its description."""
        for description in program.read_named(KEPT_SHAPES).values():
            phases = re.sub(r"^rounds=\d+/", "", description)
            self.assertEqual(self.checksum(f"rounds=0/{phases}"), 0)


if __name__ == "__main__":
    unittest.main()
