#!/usr/bin/env bats
# The runner has to fail where afl-fuzz does not. Run by `make fuzz-test-runner`.

setup_file() {
  AFL_QUIET=1 $FUZZ_CC -fsanitize=fuzzer "$BATS_TEST_DIRNAME/toy.c" -o "$BATS_FILE_TMPDIR/toy"
}

# AFL++'s driver runs the files that it is given, which is replay enough but for --steps.
add_harness() {
  mkdir -p "$work/$1/corpus"
  printf seed >"$work/$1/corpus/seed"
  cp "$BATS_FILE_TMPDIR/toy" "$work/$1-afl"
  cat >"$work/$1-replay" <<'END'
#!/bin/sh
[ "$1" != --steps ] || shift
exec "${0%-replay}-afl" "$@"
END
  chmod +x "$work/$1-replay"
}

setup() {
  work="$BATS_TEST_TMPDIR/it's a folder"
  export FUZZ_HANG_SECONDS=1 FUZZ_SEED=1
  add_harness toy
}

fuzz() { "$BATS_TEST_DIRNAME/run" "$1" "$work" "$work" "${@:2}"; }

@test "sound harnesses pass side by side" {
  add_harness other
  run fuzz 1 toy other
  [ "$status" = 0 ]
  [[ $output == *"toy: no crash or hang in "[1-9]* && $output == *"other: no crash or hang"* ]]
}

@test "a crash fails, and the command given replays it" {
  export TOY=crash
  run fuzz 30 toy
  [ "$status" = 1 ]
  [[ $output == *"toy: an input crashes"* ]]
  run sh -c "${lines[-1]}"
  [ "$status" = 134 ]
}

@test "the exit status of a finding counts as a crash" {
  TOY=finding run fuzz 30 toy
  [ "$status" = 1 ]
  [[ $output == *"toy: an input crashes"* ]]
}

@test "another build of a harness shares its corpus" {
  add_harness toy-debug
  rm -r "${work:?}/toy-debug"
  run fuzz 1 toy-debug
  [ "$status" = 0 ]
  [[ $output == *"toy-debug: no crash or hang"* ]]
}

@test "a hang fails" {
  TOY=hang run fuzz 2 toy
  [ "$status" = 1 ]
  [[ $output == *"toy: an input hangs"*"--steps"*"/hangs/id"* ]]
}

@test "a crashing seed fails" {
  TOY_SEED_CRASHES=1 run fuzz 1 toy
  [ "$status" = 1 ]
  [[ $output == *"a seed crashes"*"--steps"*"/corpus/seed'"* ]]
}

@test "a seed that crashes only the fuzzer's build fails" {
  ln -sf "$(type -P true)" "$work/toy-replay"
  printf 'another seed' >"$work/toy/corpus/other"
  TOY=crash run fuzz 1 toy
  [ "$status" = 1 ]
  [[ $output == *"afl-fuzz failed"* ]]
}

@test "a hanging seed fails" {
  printf 'another seed' >"$work/toy/corpus/other"
  TOY=hang run fuzz 1 toy
  [ "$status" = 1 ]
  [[ $output == *"a seed hangs"*"/corpus/other'"* ]]
}

@test "one harness that fails is enough" {
  add_harness other
  ln -sf "$(type -P false)" "$work/toy-replay"
  run fuzz 1 toy other
  [ "$status" = 1 ]
  [[ $output == *"other: no crash or hang"* ]]
}

@test "a time that is no number is named" {
  run fuzz 1m toy
  [ "$status" = 2 ]
  [[ $output == *"FUZZ_SECONDS is '1m'"* ]]
}
