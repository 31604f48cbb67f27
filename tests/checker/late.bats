#!/usr/bin/env bats
# What makes the checker cheap must not make it miss a fault that comes late in a long run.

load helpers

export TREEALLOC_OPTIONS=quarantine_mb=1

# late "TOOL FAULT KIND [FUNCTION]"
late() {
  local tool fault kind function
  read -r tool fault kind function <<<"$1"
  check "$tool" "$LATE" "$fault"
  found "$kind"
  [[ $output == late* && $output != *unnoticed* ]] || refute "expected the report at the fault"
  [[ -z $function ]] || blames "$function"
}

setup() {
  LATE=$(own_program native late)
}

@test "a late read past a block, or of a freed one, is trapped at the access" {
  side_by_side late "valgrind "{young,promoted,large,survivor}" overflow late_peek" \
    "valgrind freed use-after-free late_keep"
}

@test "a late write to a live string's padding is found by the next cycle" {
  side_by_side late {valgrind,no-valgrind}" padding overflow"
}

@test "the same run is clean without a fault" {
  check valgrind "$LATE" none
  clean
  [[ $output == $'late\n115' ]]
}
