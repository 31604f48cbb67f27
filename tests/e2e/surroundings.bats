#!/usr/bin/env bats
# What the allocator must leave as it is in the process around it.

load helpers

@test "errno survives growth and giving back, though the system refuses all advice" {
  tree_only
  run_ours "$(program native _tree surroundings)" errno
  printed "errno kept: true"
}

@test "the heap's address is random in an executable whose own is not" {
  tree_only
  [[ $(</proc/sys/kernel/randomize_va_space) != 0 ]] || skip "this system randomises no address"
  fixed=$(program native _tree surroundings -ccopt -no-pie)
  for _ in 1 2 3 4 5 6; do
    launch ours "$fixed" address
    figure ours upper >>"$BATS_TEST_TMPDIR/places"
  done
  holds "$(sort -u "$BATS_TEST_TMPDIR/places" | wc -l) > 2"
}
