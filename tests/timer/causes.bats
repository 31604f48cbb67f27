#!/usr/bin/env bats
# What starts collections, what holds memory, and the function behind each.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

# trouble KIND SCENE
trouble() {
  local binary
  binary=$(built "$1" troubles)
  timed "$binary" "$2"
}

# starts KIND SCENE CAUSE FIGURE LEAST: the function that is named like the scene has started at least
# so many collections, for that cause.
starts() {
  trouble "$1" "$2"
  reports ".causes[] | select(.cause == \"$3\")
    | .$4 >= $5 and (.culprits[0] | .function == \"Troubles.$2\" and .share > 0.7)" \
    '([.causes[].major_cycles] | add) == .major_cycles'
}

# grows KIND SCENE IDS: these are the diagnoses of growth, as a JSON list.
grows() {
  trouble "$1" "$2"
  reports "[.diagnoses[] | select(.grows).id] == $3"
}

@test "causes: each call of Gc is told from the others, and has its caller" {
  for kind in native bytecode; do
    starts $kind minor Gc.minor minor_collections 300
    for call in major full_major compact; do
      starts $kind $call "Gc.$call" major_cycles 10
    done
  done
  reports '.causes[0].culprits[0] | .file == "troubles.ml" and .line == 21'
}

@test "causes: Gc.stat is named as itself, and only where it collects" {
  if is_ocaml5; then
    starts native stat Gc.stat major_cycles 10
    contains "$(<screen)" "of all this is in Gc.stat"
  else
    trouble native stat
  fi
  reports 'all(.causes[].cause; IN("Gc.major", "Gc.full_major") | not)'
  lacks "$(<screen)" "Gc.major"
}

@test "causes: large blocks, bigarrays and Array.make have their callers" {
  for kind in native bytecode; do
    starts $kind buffer large_blocks major_cycles 3
    starts $kind scratch custom_blocks major_cycles 3
  done
  reports '[.timelines[0].cycles[].cause] | index("custom_blocks") != null'
  starts native young_row Array.make minor_collections 300
}

@test "causes: memory that custom blocks do not declare has its stub and its caller" {
  for kind in native bytecode; do
    grows $kind silent '["off_heap_growth"]'
    reports '.outside.held_bytes | near(60e6; 12e6)' '.diagnoses[0].culprit
      | .c_function == "make_silent_owner" and .function == "Troubles.silent" and .undeclared_share > 0.8'
    contains "$(<screen)" caml_alloc_custom_mem
  done
  is_documented report.json time-json.md
}

@test "causes: memory from malloc that is declared or freed is no growth" {
  grows native honest '[]'
  reports '.outside | (.taken_bytes | near(60e6; 20e6)) and .peak_bytes < 20e6'
  grows native brief '[]'
  reports '.outside | (.taken_bytes | near(90e6; 30e6)) and .held_bytes < 5e6'
}

@test "causes: live data that grows is told from data that turns over" {
  grows native leak '["live_growth"]'
  reports '.diagnoses[0] | .culprit.function == "Troubles.leak" and (.setting | startswith("treealloc heap"))' \
    '.trend.live_bytes[3] | near(33e6; 5e6)' '.trend.stale_share | . > 0 and . < 1'
  grows native bounded '[]'
}

@test "causes: a weak table that keeps its dead is told from one that does not" {
  grows native fetched '["weak_tables"]'
  reports '.diagnoses[0].culprit.function == "Troubles.glyph"' '.evidence.keys_per_array > 100'
  grows native checked '[]'
}

@test "causes: they are found on the tree too" {
  tree_only
  with_launcher "$TREEALLOC" run --
  starts native full_major Gc.full_major major_cycles 10
  starts native scratch custom_blocks major_cycles 3
  grows native silent '["off_heap_growth"]'
  grows native leak '["live_growth"]'
  reports '.settings.allocator == "tree"' '.outside.peak_bytes < 8e6'
}
