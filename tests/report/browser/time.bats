#!/usr/bin/env bats
# The page of `treealloc time`, in a browser.

load helpers

@test "page: has the figures, the charts with their units, and details on hover" {
  present html '[program | marking] | report_of' >page
  browse page 1100
  shows diagnoses "Marking dominates"
  shows diagnoses "OCAMLRUNPARAM=o=240"
  shows phases "minor 1.1 s 11% 812"
  shows memory "192 MiB"
  shows memory "RSS major heap live data"
  shows pauses "Median 680 µs, 99th percentile 4.6 ms, longest 190 ms"
  shows allocators "50% Index.add0 src/index.ml:41 108M"
  shows holes "The largest: 22 MiB"
  satisfies seen '.views[0] | .memory.marks == {RSS: 10, "major heap": 10, "live data": 8}
    and .pauses.marks == {minor: 5, mark: 5, pauses: 2} and .holes.marks == {holes: 2}'
  satisfies seen '.views[0] | .memory.tips == ["At 0 s|RSS: 0 B|major heap: 0 B|live data: unknown"]
    and .map.tips == ["1 MiB at 0 B|50% free|holes: 20k, of 26 B on average"]'
  satisfies seen '.background == "rgb(255, 255, 255)"'
}

@test "page: has the causes, the memory outside the heap, and their culprits" {
  present html '[program | calling("Gc.stat") | leaking] | report_of' >page
  browse page 800
  shows diagnoses "Culprit: Index.blamed (index.ml:7), through open_codec"
  shows causes "Gc.stat 20 20 5 s 100% Index.blamed"
  shows outside "total 700 MiB 700 MiB 700 MiB"
}

@test "page: names stay text, in a narrow and dark window" {
  present html '[program | (marking | growing | leaking), on_ocaml5(2)] | report_of | with_hostile_text' >page
  browse page 340 --blink-settings=preferredColorScheme=0
  satisfies seen '(.views[0].text | contains(hostile)) and (.title | contains("</script><img"))'
  satisfies seen '.background == "rgb(20, 23, 27)"'
  shows domains "domain 1 10 s 2 s" 1
}

@test "page: what was not measured is unknown" {
  present html 'report | with_nothing_measured | .lost_event_words = 12' >page
  browse page 800
  shows phases "mark unknown"
  shows memory "No samples"
  satisfies seen '.views[0].text | contains("12 words of the runtime")'
}

@test "page: each program of a real build can be picked, the shortest too" {
  # shellcheck disable=SC2016 # The inner shell expands these.
  "$TREEALLOC" time --html page -- sh -c '"$0"; "$1" nothing' \
    "$(example fragmentation)" "$(example healthy)" 2>screen
  browse page 800
  shows programs "total 2"
  satisfies seen '.views | length == 2 and (.[1].text | contains("/healthy-native: OCaml"))'
  satisfies seen '.views[0].allocators.text != .views[1].allocators.text'
  is_ocaml5 || satisfies seen '.views[0].map.fills | contains(["var(--orange)", "var(--used)"])'
}

@test "page: a command that is not OCaml gets one too" {
  "$TREEALLOC" time --html page -- true 2>screen
  browse page 800
  satisfies seen '.views[0].text | contains("No OCaml process")'
}
