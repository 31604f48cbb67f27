#!/usr/bin/env bats
# A crash under --stress is a finding.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ulimit -c 0
  HABITS=$(own_program native habits)
}

@test "a crash in a stub names it, the last stubs and the seed, and replays" {
  for crash in wild:peek:SIGSEGV abort:give_up:SIGABRT divide:divide:SIGFPE jump:jump:SIGSEGV \
    smash:smash:SIGSEGV; do
    IFS=: read -r action stub signal <<<"$crash"
    check no-valgrind --stress --seed 5 "$HABITS" harmless "$action"
    found crash
    blames "habits_$stub"
    says "^  $signal, .*with seed 5\$"
    stack_has "last stubs" habits_harmless
    [[ $action == smash ]] || lacks "$REPORT" inferred # that one crashes after its return
  done
  capture sh -c "$(sed -n 's/^replay: //p' <<<"$REPORT")"
  found crash
}

@test "a crash in native OCaml code names that code, the last stubs and the seed" {
  check no-valgrind --stress --seed 5 "$HABITS" rooted harmless wild_in_ocaml
  found wrong-shape
  blames Habits.act
  says '^replay: .*--seed 5 '
  stack_has "last stubs" habits_rooted
}

@test "a crash in bytecode is laid at the last stub" {
  full_only
  check no-valgrind --stress "$(own_program custom habits)" rooted harmless wild_in_ocaml
  found crash
  blames habits_harmless
  says 'inferred as the last stub'
  stack_has "last stubs" habits_rooted
}

@test "a crash is found in bytecode, and under Valgrind, though a script hides it" {
  full_only
  check valgrind --stress sh -c "$(own_program custom habits) abort 2>/dev/null; exit 0"
  found crash
  blames habits_give_up
}

@test "a signal that is sent, a stack overflow and a suppressed crash are no findings" {
  check no-valgrind --stress "$HABITS" kill
  exited 134
  OCAMLRUNPARAM=l=100k check no-valgrind --stress "$HABITS" rooted recurse
  clean
  for crash in wild:139 divide:136; do
    check no-valgrind --stress --suppress 'habits_*' "$HABITS" "${crash%:*}"
    exited "${crash#*:}"
    lacks "$REPORT" treealloc:
  done
}

@test "without --stress, a program keeps its crash" {
  check no-valgrind "$HABITS" abort
  exited 134
}
