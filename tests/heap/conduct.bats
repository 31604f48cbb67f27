#!/usr/bin/env bats
# A program behaves under `treealloc heap` as it does alone, however it ends.
# shellcheck disable=SC2016,SC2154 # Conditions have jq's variables, and bats sets $stderr.

load helpers

@test "heap: the program's output and status are its own" {
  run -3 watch "$(leaky native)"
  run -2 watch "$(leaky native)" raise
  blames_table
  contains "$(head -n 1 screen)" 'Fatal error: exception Failure("the end")'
  diff own <("$(leaky native)" table)
}

@test "heap: a runtime that frees its heap at exit is seen before that" {
  OCAMLRUNPARAM=c=1 watch "$(leaky native)" table
  blames_table
}

@test "heap: Gc.Memprof goes on sampling at its rate, and so do we" {
  for mode in native custom; do
    watch "$(leaky $mode)" profiled
    reports '$own.samples | about($own.words / 1000; 0.1)' '$own.promoted | about(1000; 0.2)' \
      'site("Leaks.make_entry") | about($own.bytes * 0.7; 0.15)'
  done
}

@test "heap: a program that forks sees only its own child, which is reported" {
  watch "$(leaky native)" forking
  reports '.processes == 2' '.roots[0].name == "Leaks.Registry.handlers"' \
    'site("Leaks.open_session") | about($own.bytes; 0.15)' 'root("Registry.first").retained_bytes > 4000000'
}

@test "heap: a program that is killed gets the last state that was recorded" {
  for signal in 9 15; do
    run "-$((128 + signal))" watch "$(leaky native)" kill $signal
    reports ".signal == $signal and .exit_status == null" 'any(.notes[]; contains("killed by signal"))' \
      '.roots[0] | .name == "Leaks.Registry.handlers" and .retained_bytes > 0.6 * $own.bytes'
  done
  nothing_left_in "$TMPDIR"
}

@test "heap: a real program, with thousands of stacks: the compiler" {
  cp "$("$OCAMLOPT" -where)/format.ml" input.ml
  watch "$OCAMLOPT" -w -a -c input.ml
  reports '.notes == [] and (.frames | length) > 500' '.live_bytes > 2000000' \
    '([.sites[].live_bytes] | add) as $sum | .live_bytes | about($sum; 0.01)'
}

@test "heap: domains that race to promote, compact and end, with the heap verified" {
  ocaml5_only
  racing=$(program native stock "$TOP/tests/load/racing.ml")
  export OCAMLRUNPARAM=s=32k,V=1
  watch "$racing" 1 $((${TREEALLOC_TEST_FULL:-0} ? 20 : 2))
  diff own <("$racing" 1 $((${TREEALLOC_TEST_FULL:-0} ? 20 : 2)))
  reports '.live_bytes > 0'
}

@test "heap: a program that is not OCaml's runs, and one line says so" {
  run --separate-stderr "$TREEALLOC" heap --json report --pprof profile --html page -- true
  says "it is not an OCaml program"
  satisfies report '.live_bytes == null and .roots == [] and .sites == []'
}

@test "heap: bad options are refused before anything runs" {
  run -125 "$TREEALLOC" heap --pid 12x
  contains "$output" "--pid needs the number of one process, not '12x'"
  run -125 "$TREEALLOC" heap --pid 1 -- touch ran
  contains "$output" "not both"
  run -125 "$TREEALLOC" heap --pprof missing/profile -- touch ran
  contains "$output" "cannot write the --pprof file"
  [[ ! -e ran ]]
}
