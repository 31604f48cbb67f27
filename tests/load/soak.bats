#!/usr/bin/env bats
# A long run in which RSS must stay flat. soak.ml says what that means.

load ../lib/common

setup() {
  ocaml4_only
  tree_only
  [[ $SOAK_SECONDS =~ ^[1-9][0-9]{1,6}$ ]] ||
    fail "SOAK_SECONDS must be a whole number of 10 or more, not '$SOAK_SECONDS'."
  SOAK=$(program native _tree "$BATS_TEST_DIRNAME/soak.ml")
}

@test "a leak is not taken for flat" {
  run "$SOAK" 8 leak
  holds "$status == 1"
  # Far more than a heap that is still settling would rise.
  [[ $output =~ "RSS is not flat: mean x"([0-9]+)\.([0-9]{3}) ]] || fail "no verdict in:" "$output"
  holds "10#${BASH_REMATCH[1]}${BASH_REMATCH[2]} > 1300"
}

@test "RSS stays flat while threads shift their sizes" {
  TREEALLOC_TEST_TIMEOUT=$((SOAK_SECONDS + 120)) run_ours "$SOAK" "$SOAK_SECONDS"
  sed 's/^/# /' "$BATS_TEST_TMPDIR"/ours.{out,err} >&3
}
