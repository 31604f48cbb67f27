#!/usr/bin/env bats
# TREEALLOC_OPTIONS.

bats_require_minimum_version 1.5.0
load helpers

# refused OPTIONS CULPRIT: the program stops before it prints, with a message that names CULPRIT.
refused() {
  local ours message
  ours=$(program native "$VARIANT" count)
  run -125 env TREEALLOC_OPTIONS="$1" "$ours" 0 123456
  message=$output
  [[ $message == "treealloc: "* && $message != *123456* ]] || fail "unexpected output: $message"
  contains "$message" "$2"
}

@test "the runtime is silent unless stats=1" {
  ours=$(program native "$VARIANT" count)
  run -0 "$ours" 10 10
  [[ $output == 10 ]]
  for options in "" stats=0 huge_pages=1,release=1; do
    run -0 env TREEALLOC_OPTIONS="$options" "$ours" 10 10
    [[ $output == 10 ]]
  done
}

@test "stats=1 counts direct allocations and promotions" {
  MIN_ALLOCATIONS=0 same_as_stock native "$VARIANT" count 0 0
  baseline=$(figure ours allocations)
  for counts in "30000 0" "0 9000" "30000 9000"; do
    read -r direct promoted <<<"$counts"
    same_as_stock native "$VARIANT" count "$direct" "$promoted"
    error=$(($(figure ours allocations) - baseline - direct - promoted))
    holds "-50 < $error && $error < 50"
  done
}

@test "an unknown key is named" {
  refused colour=1 colour
  refused stats=1,colour=1 colour
  refused stat=1 "'stat'"
  refused statsx=1 statsx
  refused $'\e[2J=1' "'\x1b[2J'"
}

@test "a bad value is named" {
  refused stats=maybe stats
  refused stats=maybe maybe
  refused huge_pages=-1 huge_pages
  refused stats=1,release=1x release
}

@test "a key with no value is named" {
  refused release release
  refused release= release
  refused suppress "bad value"
  refused stats=1,suppress= "write suppress=GLOB"
}

@test "the interpreter refuses bad options too" {
  bytecode=$(program bytecode stock churn)
  run -125 env TREEALLOC_OPTIONS=colour=1 "$TREEALLOC_BUILD/bin/ocamlrun$VARIANT" "$bytecode"
  contains "$output" colour
}
