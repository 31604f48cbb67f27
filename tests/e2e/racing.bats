#!/usr/bin/env bats
# A short run of tests/load/racing.ml. `make stress` is the long one.

load helpers
load ../load/racing

setup() {
  ocaml5_only
}

@test "domains race to promote closures, lazy values and continuations, in native code" {
  for seed in 1 2 4; do
    race native "$seed" 6
  done
}

@test "domains race to promote closures, lazy values and continuations, in bytecode" {
  race custom 3 6
}
