# Runs racing.ml, for the short test in tests/e2e and the long one here.

# race MODE SEED CREWS: the seed also chooses the size of the minor heaps, and whether the heap is
# verified at each cycle. Seeds 1 to 4 cover every choice.
race() {
  local sizes=(4k 32k) settings binary
  settings=s=${sizes[$2 % 2]},V=$(($2 % 4 != 0)),o=$((20 + $2 * 37 % 100))
  binary=$(program "$1" "$VARIANT" "$TOP/tests/load/racing.ml")
  OCAMLRUNPARAM=$settings run_ours "$binary" "$2" "$3" ||
    fail "to repeat it: OCAMLRUNPARAM=$settings racing $2 $3, built as $1"
  grep -qx '[1-9][0-9]* fibers' "$BATS_TEST_TMPDIR/ours.out"
}
