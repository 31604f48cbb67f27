#!/usr/bin/env bats
# The man page keeps up with the command.

load helpers

MANUAL=$TREEALLOC_BUILD/share/man/man1/treealloc.1

@test "the man page has a section for each command, with every option of its --help" {
  mapfile -t commands < <("$TREEALLOC" --help | grep -oP '^  \K[a-z]+(?= )')
  holds "${#commands[@]} >= 5"
  for command in "${commands[@]}"; do
    section=$(awk -v name="$command" '/^\.S[sh] / { inside = $2 == name } inside' "$MANUAL")
    contains "$section" ".Ss $command"
    for option in $("$TREEALLOC" "$command" --help | grep -oP '^  -\K-[a-z-]+'); do
      contains "$section" ".It Fl ${option//-/\\-}"
    done
  done
}

@test "the man page has every key of TREEALLOC_OPTIONS" {
  mapfile -t keys < <(grep -oP '\{KEY\(\K\w+' "$TOP/alloc/options/options.c")
  holds "${#keys[@]} > 0"
  for key in "${keys[@]}"; do
    grep -q "Cm $key Ns =" "$MANUAL" || fail "$key is missing"
  done
}
