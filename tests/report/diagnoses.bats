#!/usr/bin/env bats
# Each diagnosis has a program that draws it, and its advice is followed. Whether that helps is
# judged by counts, which do not depend on the machine.
#
# A diagnosis also needs its trouble to take a share of the time, and that does depend on the machine.
# So these tests keep a real run's counts, sizes and settings, and put fixed times in its report.
# advice.bats tests the rules' limits on time, and tests/timer/ where time is counted.
# shellcheck disable=SC2016 # Filters have jq's variables.

load helpers

# judged TIMES COMMAND...: times COMMAND, and diagnoses it as if its phases had taken 10 s: mostly in
# the collector, and with enough in each phase to matter. The jq filter TIMES adjusts that. Leaves
# report.json and screen.
judged() {
  timed "${@:2}"
  jq '(., .programs[]) |= (. + {cpu_s: 10, minor_s: 2, mark_s: 4, sweep_s: 2, compact_s: 1}
    | .explicit_s = (if .explicit_s > 0 then 7 else 0 end)
    | . + {finalise_s: 0, other_gc_s: 0} | (.causes[] | select(.gc_s != null)).gc_s = .explicit_s
    | .evidence += {stack_scan_s: 0, free_list_s: 0, ephemeron_s: 0} | '"$1)" report.json >fixed.json
  "$TREEALLOC_BUILD/tests/present" json <fixed.json >report.json
  "$TREEALLOC_BUILD/tests/present" screen <fixed.json >./screen
}

# draws ID COMMAND...: sets `setting` to that diagnosis's, and keeps the report as before.json.
draws() {
  judged "${TIMES:-.}" "${@:2}"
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
  TIMES='.evidence.free_list_s = 3' OCAMLRUNPARAM=a=0,i=124k draws free_list "$(example free_list)"
  [[ $setting == OCAMLRUNPARAM=i=124k,a=2 ]]
  timed env "$setting" "$(example free_list)"
  satisfies report.json '.settings.allocator == "best-fit"'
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

@test "diagnosis: a heap that a few survivors pin, on the tree of OCaml 5" {
  ocaml5_only
  tree_only
  with_launcher "$TREEALLOC" run --
  draws fragmentation "$(example pinned)"
  satisfies before.json '.settings.allocator == "tree"'
  [[ $setting == "Gc.compact ()" ]]
  lowers .holes.heap_bytes 0.6 "$(example pinned)" compact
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
  TIMES='.evidence.stack_scan_s = 2' draws deep_stack "$(example deep_stack)"
  satisfies before.json '.diagnoses[] | select(.id == "deep_stack").culprit.function | startswith("Deep_stack.")'
  lowers .minor_collections 0.2 env "$setting" "$(example deep_stack)"
}

@test "diagnosis: the command itself gives one, from the times that it has measured" {
  scene native slow_deep 1000000
  satisfies report.json '[.diagnoses[].id] == ["deep_stack"]'
  contains "$(<screen)" "A deep stack is scanned again and again"
  contains "$(<screen)" "$(jq -r '.diagnoses[0].setting' report.json)"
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
  # Cycles and compactions are cheap when little is live. Their shares of the time are here the words
  # that they visit, over the words allocated.
  local times='(.cpu_s * (.peak_live_bytes // 0) / 8 / .allocated_words) as $pass
    | . + {mark_s: (.major_cycles * $pass), sweep_s: 0, compact_s: (.compactions * $pass),
      minor_s: (.cpu_s * .promoted_words / .allocated_words)}'
  for kind in nothing short_lived small_map text sorting brief_table; do
    judged "$times" "$(example healthy)" "$kind"
    contains "$(<screen)" "Diagnosis  none"
  done
  judged "$times" "$(example healthy bytecode)" brief_table
  contains "$(<screen)" "Diagnosis  none"
}

@test "diagnosis: with domains, each has its row and its track, and the advice counts them" {
  ocaml5_only
  "$TREEALLOC" time --trace trace.json -- "$(example domains)" 2>screen
  fits_screen "$(<screen)"
  holds "$(grep -cE '^  [012] .* 9M$' screen) == 3"
  satisfies trace.json 'is_valid and ([intervals[] | select(.name == "minor") | .tid] | unique | length == 3)'
  judged . "$(example domains)"
  satisfies report.json '.diagnoses[] | select(.id == "promotion")
    | .setting == "OCAMLRUNPARAM=s=4M" and .more_bytes == 3 * 8 * (4096 - 256) * 1024'
}
