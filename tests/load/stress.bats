#!/usr/bin/env bats
# `make stress`: racing.ml with one seed after another, until STRESS_SECONDS have passed.

load ../lib/common
load racing

@test "domains race to promote the same blocks, while others end and compact" {
  ocaml5_only
  [[ $STRESS_SECONDS =~ ^[1-9][0-9]{0,6}$ ]] ||
    fail "STRESS_SECONDS must be a whole number of 1 or more, not '$STRESS_SECONDS'."
  [[ $STRESS_SEED =~ ^[1-9][0-9]{0,8}$ ]] ||
    fail "STRESS_SEED must be a whole number of 1 or more, not '$STRESS_SEED'."
  modes=(native native custom)
  end=$((SECONDS + STRESS_SECONDS))
  for ((seed = STRESS_SEED; seed == STRESS_SEED || SECONDS < end; seed++)); do
    race "${modes[seed % 3]}" "$seed" 40
  done
  echo "# seeds $STRESS_SEED to $((seed - 1)) passed" >&3
}
