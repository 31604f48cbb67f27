#!/usr/bin/env bats
# What the table in `expected` does not say of the cases of field-bugs/.

load helpers

@test "a value that was kept in C memory shows who stored it, and then who used it" {
  check no-valgrind --stress "$(case_program named_value_copied native faulty)"
  found use-after-move
  stack_has "stored in C memory at" find_formatter
  stack_has "noticed at" format_reading
  [[ $REPORT == *"stored in C memory at"*"noticed at"* ]]
}

@test "local roots without the lock are found on every run, without --stress" {
  path=$(case_program roots_before_lock native faulty)
  for _ in 1 2 3; do
    check no-valgrind "$path"
    found use-without-lock
    blames deliver_progress
  done
}

# OCaml 5 does not survive this, with or without the checker.
@test "a suppressed C++ exception reaches its handler" {
  ocaml4_only
  check no-valgrind --suppress '*' "$(case_program cxx_throw_across_callback native faulty)"
  clean
  [[ $output == "untitled: width 42, width 66, width -1, width 50" ]]
}

@test "under --keep-going, a bad result is replaced by what the stub meant" {
  check no-valgrind --keep-going "$(case_program raw_count_result native faulty)"
  found bad-result
  [[ $output == $'4\n8\n12' ]]
}
