#!/usr/bin/env bats
# The tree allocator on OCaml 5, linked and under `treealloc run`.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

# on_tree linked|run NAME ARG...: times that program of programs/. --html asks for whole walks.
on_tree() {
  local binary
  ocaml5_only
  tree_only
  if [[ $1 == linked ]]; then
    binary=$(built tree "$2")
    with_launcher
  else
    needs adopt
    binary=$(built native "$2")
    with_launcher "$TREEALLOC" run --
  fi
  timed --html page.html "$binary" "${@:3}"
  reports '.settings.allocator == "tree" and .startup_settings.allocator == "tree"'
}

# Each cell is rounded to a whole percent.
map_adds_up() {
  reports '.holes.free_bytes as $free | .holes.heap_bytes as $all | .heap_map
      | (.free_percent | add) / 100 * .cell_bytes | near($free; 0.02 * $free + 0.001 * $all)' \
    '(.heap_map.holes | add) == .holes.count and .heap_map.chunk_starts[0] == 0' \
    '.holes | ([.by_size[].bytes] | add) == .free_bytes and .walked_share == 1'
}

@test "time: the tree has holes by size and a map, and keeps OCaml 5's settings and domains" {
  for way in linked run; do
    on_tree $way scenes holes
    reports '.holes.free_bytes | near($own.free_bytes; 4096)' \
      '.holes.by_size | any(.from_bytes == 4096 and .count > 1500)' \
      '.live_bytes | near($own.live_bytes; 1e5)' \
      '.settings.max_overhead == null and (.domains | length) == 1'
    map_adds_up
    contains "$(<screen)" "holes of"
    is_documented report.json time-json.md
  done
}

@test "time: blocks that the tree has from malloc are in its map, and not outside the heap" {
  for way in linked run; do
    on_tree $way scenes bulky
    reports '.outside.peak_bytes < 8e6' '.holes.heap_bytes | near(30e6; 2e6)'
  done
}

@test "time: the tree's map holds the heaps of all running domains" {
  for way in linked run; do
    on_tree $way domains holes
    reports '.holes.heap_bytes == $own.heap_bytes and (.holes.free_bytes | near($own.free_bytes; 4096))' \
      '.holes.by_size | any(.from_bytes == 4096 and .count > 2500)'
    map_adds_up
  done
}

@test "time: the tree's map holds what an ended domain has left" {
  on_tree linked domains orphan
  reports '.holes.heap_bytes | near(32e6; 2e6)' '.heap_bytes | near(32e6; 2e6)'
  map_adds_up
}

@test "time: domains come, compact and go while the tree is walked, and no word is lost" {
  for way in linked run; do
    on_tree $way domains waves
    counts_agree
    is_coherent
    map_adds_up
  done
}

@test "time: a tree too large to walk whole is sampled all over, and its holes are estimated" {
  ocaml5_only
  tree_only
  scene tree riddle
  reports '.holes.walked_share < 0.5 and (.holes.free_bytes | near($own.free_bytes; 4096))' \
    '.holes.count | near(300000; 60000)' \
    '.heap_map.free_percent | .[length / 2:] | any(. != null and . > 40 and . < 60)'
}

@test "time: the sweeping that an allocation on the tree does is counted as sweeping" {
  for way in linked run; do
    for scene in search_directly search_in_minor; do
      on_tree $way domains $scene
      reports '$own.worked_s == 200 and .sweep_s >= 199 and .minor_s < 150 and .gc_s < 350'
    done
  done
}

@test "time: on the tree, scanning the stack is told from the rest of a minor collection" {
  for way in linked run; do
    on_tree $way scenes scans
    reports '.evidence.stack_scan_s | near(2000; 150)' '.minor_s | near(6000; 150)'
  done
}

@test "time: a program to which run cannot attach is not said to be on the tree" {
  ocaml5_only
  echo 'let () = Gc.full_major ()' >main.ml
  echo '{ local: caml_sweep; };' >hidden.map
  "$OCAMLOPT" main.ml -ccopt -Wl,--version-script=hidden.map -o main
  timed "$TREEALLOC" run ./main
  satisfies report.json '.settings.allocator == "pools" and .heap_map == null'
}
