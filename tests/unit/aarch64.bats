#!/usr/bin/env bats
# The unit tests, built for aarch64, under qemu-user.

# all_pass PAGE_BYTES: each test asserts that it sees pages of that size.
all_pass() {
  local source
  for source in "$BATS_TEST_DIRNAME"/*_test.c; do
    TREEALLOC_TEST_PAGE_BYTES=$1 qemu-aarch64 -p "$1" \
      "$TREEALLOC_BUILD/aarch64/$(basename "$source" .c)"
  done
}

@test "the unit tests pass on aarch64 with pages of 4 KiB" {
  all_pass 4096
}

@test "the unit tests pass on aarch64 with pages of 64 KiB" {
  all_pass 65536
}
