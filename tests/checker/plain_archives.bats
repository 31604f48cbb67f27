#!/usr/bin/env bats
# The plain archives, those of _tree, hold nothing of the checker. Each search is first shown to find
# its quarry in the checking archive.

load helpers

setup() {
  needs tree checker
}

ARCHIVES=(lib{asmrun,camlrun}VARIANT{,_pic}.a)

# only_when_checking FUNCTION: FUNCTION ARCHIVE succeeds on each checking archive, and on no other.
only_when_checking() {
  local archive plain
  for archive in "${ARCHIVES[@]}"; do
    plain=$TREEALLOC_BUILD/lib/${archive/VARIANT/_tree}
    [[ -s $plain ]]
    "$1" "$TREEALLOC_BUILD/lib/${archive/VARIANT/_tree_check}" || fail "$1 misses in $archive"
    ! "$1" "$plain" || fail "$1 holds of $plain"
  done
}

has_checker_symbol() {
  nm "$1" | grep -E ' ta_(check_|memcheck|history|report|invariant|stack_)'
}

# Each request starts with four rotations that add up to none: of rdi on x86-64, of x12 on AArch64.
has_client_request() {
  LC_ALL=C grep -qaP '\x48\xc1\xc7\x03\x48\xc1\xc7\x0d|\x8c\x0d\xcc\x93\x8c\x35\xcc\x93' "$1"
}

has_mark() {
  grep -qaF treealloc-check-runtime-1 "$1"
}

@test "the plain archives hold no symbol of the checker" {
  only_when_checking has_checker_symbol
}

@test "the plain archives hold no Valgrind client request" {
  only_when_checking has_client_request
}

@test "only the checking archives bear the mark that treealloc check looks for" {
  only_when_checking has_mark
  ! has_mark "$TREEALLOC" || fail "the command bears it"
}
