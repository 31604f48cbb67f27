#!/usr/bin/env bats
# `make testsuite` can fail: the witness tells runtimes apart, and the tally misses no failure.

load ../lib/common

# tally STATUS LOG WITNESS: the summary of the folder `f`, where f/known.ml is excepted.
tally() {
  PYTHONPATH=$BATS_TEST_DIRNAME python3 -c '
import sys, verdicts
tally = verdicts.Tally(sys.argv[1], {"f/known.ml": "a reason"})
tally.add("f", int(sys.argv[2]), *sys.argv[3:])
print(tally.summary())' "${ON:-_tree}" "$@"
}

PASS=" ... testing 'a.ml' with 1 (native) => passed"$'\n'

@test "the tally counts passes, skips and exceptions" {
  output=$(tally 0 "$PASS ... testing 'a.ml' with 2 (bytecode) => skipped (why)
 ... testing 'known.ml' with 1 (native) => failed" "_tree a.opt")
  contains "$output" "_tree: 1 passed, 0 failed, 1 skipped"
  contains "$output" "excepted: f/known.ml with 1 (native): failed: a reason"
}

@test "the steps that OCaml 5 lists after a failure are not counted as tests" {
  output=$(tally 0 " ... testing 'a.ml' => passed
 ... testing 'b.ml' => failed
 ... testing 'b.ml' with default (native) => passed
 ... testing 'b.ml' with line 3 (run) => failed (why)
 ... testing 'b.ml' with line 4 (check-program-output) => n/a" "_tree a.opt")
  contains "$output" "FAILED: f/b.ml failed"
  contains "$output" "_tree: 1 passed, 1 failed, 0 skipped"
}

@test "the tally fails a failure, a missing verdict, a dead driver and the wrong runtime" {
  contains "$(tally 0 "$PASS ... testing 'b.ml' => failed" "_tree a")" "FAILED: f/b.ml"
  contains "$(tally 0 " ... testing 'b.ml' with 1"$'\n'"$PASS" "_tree a")" "FAILED: f/b.ml"
  contains "$(tally 2 "$PASS" "_tree a")" "FAILED: f could not be run"
  contains "$(tally 0 "$PASS" $'_tree a\nstock b')" "FAILED: f ran 1 times on stock"
  contains "$(tally 0 "$PASS" "_tree ocamltest.opt")" "FAILED: f ran nothing on _tree"
}

@test "on another variant, only the compilers may be on _tree" {
  contains "$(ON=_tree_check tally 0 "$PASS" $'_tree_check a.opt\n_tree ocamlopt.opt')" "0 failed"
  contains "$(ON=_tree_check tally 0 "$PASS" $'_tree_check ocamlrun\n_tree a.opt')" \
    "FAILED: f ran 1 times on _tree"
  contains "$(ON=stock tally 0 "$PASS" $'stock a.opt\n_tree ocamlopt.opt')" " 0 failed"
  contains "$(ON=stock tally 0 "$PASS" $'stock ocamlrun\n_tree a.opt')" "FAILED: f ran 1 times on _tree"
}

@test "the witness names the runtime that served the heap" {
  tree_only
  cd "$BATS_TEST_TMPDIR"
  $CC -D_GNU_SOURCE -I"$E2E/../.." -shared -fPIC "$BATS_TEST_DIRNAME/witness.c" -o witness.so
  for variant in stock _tree _tree_check; do
    binary=$(program native "$variant" churn)
    WITNESS_LOG=log LD_PRELOAD=./witness.so "$binary" 100
    [[ $(tail -n 1 log) == "$variant churn-"* ]]
  done
}
