#!/usr/bin/env bats
# Each diagnosis has a program that draws it, and its advice is followed. Whether that helps is
# judged by counts, which do not depend on the machine.

load helpers

# draws ID COMMAND...: sets `setting` to that diagnosis's, and keeps the report as before.json.
draws() {
  timed "${@:2}"
  local title
  IFS=$'\t' read -r title setting < <(jq -r --arg id "$1" \
    '.diagnoses[] | select(.id == $id) | "\(.title)\t\(.setting)"' report.json) ||
    fail "no diagnosis $1 in:" "$(<screen)"
  contains "$(<screen)" "$title"
  [[ $setting == null ]] || contains "$(<screen)" "$setting"
  mv report.json before.json
}

# lowers FIGURE FACTOR COMMAND...: the command's report has less than FACTOR of before.json's figure.
lowers() {
  timed "${@:3}"
  satisfies report.json "$1 < $2 * $(jq "$1" before.json)"
}

@test "diagnosis: free-list search, under next-fit" {
  ocaml4_only
  OCAMLRUNPARAM=a=0,i=124k draws free_list "$(example free_list)"
  [[ $setting == OCAMLRUNPARAM=i=124k,a=2 ]]
  timed env "$setting" "$(example free_list)"
  satisfies report.json 'all(.diagnoses[]; .id != "free_list")'
}

@test "diagnosis: a heap that grows in spite of its holes" {
  ocaml4_only
  draws fragmentation "$(example fragmentation)"
  [[ $setting == "Gc.compact ()" ]]
  lowers .peak_heap_bytes 0.8 "$(example fragmentation)" compact
}

@test "diagnosis: a heap that a few survivors pin" {
  draws fragmentation "$(example pinned)"
  if is_ocaml5; then
    [[ $setting == "Gc.compact ()" ]]
    lowers .holes.heap_bytes 0.6 "$(example pinned)" compact
  else
    lowers .heap_bytes 0.6 env "$setting" "$(example pinned)"
  fi
}

@test "diagnosis: most young data is promoted, in native code and in bytecode" {
  for mode in native bytecode; do
    draws promotion "$(example promotion $mode)"
    lowers .promoted_words 0.25 env "$setting" "$(example promotion $mode)"
  done
}

@test "diagnosis: marking" {
  draws marking "$(example marking)"
  lowers .major_cycles 0.9 env "$setting" "$(example marking)"
}

@test "diagnosis: a program that sets space_overhead itself is told to change that" {
  draws marking "$(example marking)" 60
  [[ $setting == "Gc.set { (Gc.get ()) with space_overhead = 200 }" ]]
}

@test "diagnosis: custom blocks" {
  draws custom_blocks "$(example custom_blocks)"
  satisfies before.json 'all(.diagnoses[]; .id != "marking")'
  is_documented before.json time-json.md
  lowers .major_cycles 0.6 env "$setting" "$(example custom_blocks)"
}

@test "diagnosis: a deep stack" {
  draws deep_stack "$(example deep_stack)"
  lowers .minor_collections 0.2 env "$setting" "$(example deep_stack)"
}

@test "diagnosis: automatic compactions" {
  ocaml4_only
  draws compactions "$(example bursts)"
  lowers .compactions 0.01 env "$setting" "$(example bursts)"
}

@test "diagnosis: compactions and cycles that the program asks for" {
  draws compactions "$(example forcing)" compact
  satisfies before.json '[.diagnoses[] | [.id, .setting]] == [["compactions", null]]'
  draws explicit_collections "$(example forcing)" full_major
  satisfies before.json '[.diagnoses[].id] == ["explicit_collections"]'
}

@test "diagnosis: healthy programs draw none" {
  for kind in nothing short_lived small_map text sorting brief_table; do
    timed "$(example healthy)" "$kind"
    contains "$(<screen)" "Diagnosis  none"
  done
  timed "$(example healthy bytecode)" brief_table
  contains "$(<screen)" "Diagnosis  none"
}

@test "diagnosis: with domains, each has its row and its track, and the advice counts them" {
  ocaml5_only
  "$TREEALLOC" time --trace trace.json -- "$(example domains)" 2>screen
  fits_screen "$(<screen)"
  holds "$(grep -cE '^  [012] .* 9M$' screen) == 3"
  contains "$(tr -s ' \n' ' ' <screen)" "more for each domain. try OCAMLRUNPARAM=s="
  satisfies trace.json 'is_valid and ([intervals[] | select(.name == "minor") | .tid] | unique | length == 3)'
}
