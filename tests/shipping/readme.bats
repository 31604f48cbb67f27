#!/usr/bin/env bats
# The commands of the README's tour, as they stand there.

load helpers

@test "the README's tour runs in a path with a space, and prints what it says" {
  ocaml4_only
  readme=$BATS_TEST_DIRNAME/../../README.md
  ln -s "$BATS_TEST_DIRNAME/.." tests
  # The command is on PATH already, and the search is cut short.
  sed -n '/^## Using it/,/^## /p' "$readme" | sed -n '/^...sh$/,/^...$/{/^...sh$/d; /^...$/!p}' |
    sed '/^make /d; s/treealloc tune/& --budget 1s/' >tour
  run -99 bash -e tour
  contains "$output" "treealloc: allocator=tree"
  contains "$output" "$(grep '^faulty function' "$readme")"
}
