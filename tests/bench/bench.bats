#!/usr/bin/env bats
# The benchmarks' own logic. bench_test.py has the cases, and none of them times anything.

load ../lib/common

cases() {
  python3 "$BATS_TEST_DIRNAME/bench_test.py" "$1"
}

@test "bench: a seed gives one shape, and the seeds cover every axis" {
  cases Generator
}

@test "bench: a time is read from a curve on logarithmic scales" {
  cases Interpolation
}

@test "bench: shapes print the same checksum on both heaps, and a bad one is refused" {
  needs tree
  tree_only
  cases ShapeProgram
}
