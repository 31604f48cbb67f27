#!/usr/bin/env bats
# The functions that allocate most.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

line_of() {
  grep -n "^let.* $1 " "$SCENES/scenes.ml" | cut -d : -f 1
}

has_fair_shares() {
  reports 'allocator("Scenes.five_words").share | near(5 / 8; 0.15)' \
    "allocator(\"$1\").share | near(3 / 8; 0.15)"
}

@test "time: a loop whose period divides the minor heap is sampled fairly, with names and lines" {
  for kind in native bytecode; do
    OCAMLRUNPARAM=s=32k scene $kind periodic 1500000
    has_fair_shares Scenes.three_words
    reports ".allocators[0] | .file == \"scenes.ml\" and .line == $(line_of five_words)"
  done
}

@test "time: young and direct major allocation are weighed alike" {
  local kinds=(native bytecode)
  [[ $TREEALLOC_ALLOC != tree ]] || kinds+=(tree)
  for kind in "${kinds[@]}"; do
    scene "$kind" mixed 5000
    reports 'allocator("Scenes.large_array") | (.share | near(0.6; 0.1)) and .major_words == .words' \
      'allocator("Scenes.five_words") | (.share | near(0.4; 0.1)) and .major_words == 0'
  done
}

@test "time: a stripped program keeps its names, and with -g its lines" {
  strip -o lines "$(built native)"
  OCAMLRUNPARAM=s=32k timed ./lines periodic 1500000
  reports ".allocators[0] | .function == \"Scenes.five_words\" and .line == $(line_of five_words)"
  strip -o names "$(built plain)"
  OCAMLRUNPARAM=s=32k timed ./names operator 1500000
  has_fair_shares 'Scenes.+%'
  reports '.allocators[0] | .file == null and .line == null'
}

@test "time: in bytecode, a primitive passed as a function is not taken for its neighbour" {
  scene bytecode wrapper 1000000
  reports '.allocators[0] | .function == "caml_create_bytes" and .file == null and .share > 0.8'
}

@test "time: bytecode without -g, or with a damaged debug section, gets offsets" {
  scene plain-bytecode periodic 500000
  reports '.allocators[0] | (.function | test("^scenes[+]0x[0-9a-f]+$")) and .line == null'
  local bytes
  cp "$(built bytecode)" damaged
  bytes=$(stat -c %s damaged)
  # The runtime reads that section, the last and largest, only for a backtrace.
  for seed in 1 2 3; do
    for ((i = 1; i <= 8; i++)); do
      printf '\x08\xff\xff\xff\x04' |
        dd of=damaged bs=1 seek=$((bytes - 500 - seed * i * i * 977)) conv=notrunc status=none
    done
    timed ./damaged periodic 500000
    reports '.allocators[0].words > 0'
  done
}

@test "time: a program that has been replaced since it ran lends no names" {
  cp "$(built plain)" program
  timed sh -c './program periodic 500000 && rm program && cp "$0" program' "$(built native)"
  reports '.allocators[0].function | startswith("program+0x")'
}

@test "time: what the standard library allocates is split by caller" {
  ocaml4_only
  scene native clients 100000
  reports '.allocators[0] | .function == "Stdlib.Bytes.make" and .caller == "Scenes.long_string"' \
    '.allocators[1] | .caller == "Scenes.short_strings" and (.share | near(0.25; 0.1))'
  contains "$(<screen)" "Stdlib.Bytes.make in Scenes.long_string"
}

@test "time: the first sample does not stand for all that came before it" {
  ocaml4_only
  scene native late
  reports '.allocators | length > 0 and (map(.share) | add < 0.4)'
}
