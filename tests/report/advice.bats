#!/usr/bin/env bats
# The rules behind the diagnoses, on made-up figures. diagnoses.bats has real programs.

load helpers

# advises CHANGE EXPECTED: the sample program, after the jq filter CHANGE, gets these "id: setting".
advises() {
  local found
  found=$(present json "[program | $1] | report_of" |
    jq -r '[.diagnoses[] | "\(.id): \(.setting)"] | join("; ")')
  [[ $found == "$2" ]] || fail "for $1" "expected: $2" "found: $found"
}

@test "advice: each trouble alone draws its own diagnosis and setting" {
  advises . ""
  advises searching "free_list: treealloc run -- PROGRAM"
  advises fragmented "fragmentation: Gc.compact ()"
  advises promoting "promotion: OCAMLRUNPARAM=s=4M"
  advises marking "marking: OCAMLRUNPARAM=o=240"
  advises custom "custom_blocks: OCAMLRUNPARAM=M=176"
  advises deep "deep_stack: OCAMLRUNPARAM=s=16M"
  advises compacting "compactions: OCAMLRUNPARAM=O=1000000"
}

@test "advice: so do growth, waste, and collections that come early" {
  advises growing "live_growth: treealloc heap -- PROGRAM"
  advises weak "weak_tables: null"
  advises leaking "off_heap_growth: null"
  advises burst "oversized_heap: Gc.compact ()"
  advises '.trend = trend([30, 30, 30, 30]) | (.settings, .startup_settings).space_overhead = 900' \
    "oversized_heap: OCAMLRUNPARAM=o=120"
  advises early "early_minors: null"
  advises large "large_blocks: null"
  advises '.evidence.stack_scan_s = 3 | .minor_s = 3.5' "many_roots: OCAMLRUNPARAM=s=4M"
  advises '.finalise_s = 4' "finalisers: null"
  advises '.evidence.ephemeron_s = 4' "ephemerons: null"
  advises 'on_ocaml5(4) | .other_gc_s = 4' "domain_waits: OCAMLRUNPARAM=s=2M"
}

@test "advice: data that is loaded, built or held steady is no growth" {
  advises '.trend = trend([90, 100, 100, 100])' ""
  advises 'growing | .trend.allocating_share = 0.3' ""
  advises 'growing | .trend = trend([15, 30, 45, 60]) | .allocated_words = 10e6' ""
  advises 'weak | .evidence.fetched_share = 0.1' "live_growth: treealloc heap -- PROGRAM"
  advises 'leaking | .outside.rising_share = 0.1 | .mark_s = 0.2' ""
  advises 'leaking | .peak_rss_bytes = (205 | mib)' ""
}

@test "advice: names the call and the culprit, and puts growth first" {
  present json '[program | calling("Gc.stat") | leaking] | report_of' >report.json
  satisfies report.json '[.diagnoses[] | [.id, .grows, .culprit.function]]
    == [["off_heap_growth", true, "Index.blamed"], ["explicit_collections", false, "Index.blamed"]]'
  screen=$("$TREEALLOC_BUILD/tests/present" screen <sample.json)
  fits_screen "$screen"
  contains "$screen" "culprit  Index.blamed (index.ml:7), through open_codec"
  contains "$screen" "Gc.quick_stat"
}

@test "advice: with no fault, a setting that would pay comes with its gain and its price" {
  present json '[program | tunable] | report_of' >report.json
  satisfies report.json '.diagnoses | length == 1 and (.[0] | .id == "settings"
    and (.setting | test("^OCAMLRUNPARAM=o=[24]00$")) and .saved_s > 0.5 and .saved_s < 2.5
    and .more_bytes > 0 and (.advice | test("about [0-9]+% less CPU time, and .* more memory")))'
  advises 'tunable | .cpu_s = 100' ""
  advises 'tunable | (.settings, .startup_settings).space_overhead = 400' ""
}

@test "advice: a forecast for the minor heap is only a guess" {
  present json '[program | deep | .evidence.survivor_shares = [0.2, 0.2, 0.2, 0.2, 0.1, 0.1]] | report_of' >report.json
  satisfies report.json '.diagnoses[0] | .setting == "OCAMLRUNPARAM=s=16M" and .saved_s > 0
    and (.advice | test("rough guess is [0-9]+% less .* slower: check with .treealloc tune.[.]$"))'
}

@test "advice: a large heap that no cycle has looked at for long gets a note" {
  local steady='.trend = trend([90, 90, 90, 90])'
  present json "[program | $steady | .trend.stale_share = 0.8] | report_of" >report.json
  satisfies report.json '.diagnoses == []' '.notes[0] | test("last 80% of the run.* up to 180 MiB")'
  for change in "$steady | .trend.stale_share = 0.1" 'growing | .trend.stale_share = 0.8' \
    'burst | .trend.stale_share = 0.8'; do
    present json "[program | $change] | report_of" >report.json
    satisfies report.json '.notes == []'
  done
}

@test "advice: follows from the settings in effect" {
  advises 'marking | (.settings, .startup_settings).space_overhead = 300' "marking: OCAMLRUNPARAM=o=600"
  advises 'promoting | (.settings, .startup_settings).minor_heap_words = 8388608' \
    "promotion: OCAMLRUNPARAM=s=32M"
  advises 'searching | .settings.allocator = "next-fit"' "free_list: OCAMLRUNPARAM=a=2"
  advises 'searching | .settings.allocator = "tree"' ""
  advises 'searching | .holes.count = 10' ""
  advises 'fragmented | .settings.allocator = "next-fit"' "fragmentation: OCAMLRUNPARAM=a=2"
  advises '.holes.by_size[0].bytes = (150 | mib)' "fragmentation: OCAMLRUNPARAM=O=220"
  advises '.holes.by_size[0].bytes = (150 | mib) | on_ocaml5(1)' "fragmentation: Gc.compact ()"
  advises '.holes.by_size[0].bytes = (150 | mib) | on_ocaml5(1) | .settings.allocator = "tree"' \
    "fragmentation: Gc.compact ()"
  advises '.holes.by_size[0].bytes = (100 | mib)' ""
  advises '.holes += {walked_share: 0.3, free_bytes: (172 | mib)}' ""
  advises '.holes += {walked_share: 0.3, free_bytes: (172 | mib)} | .holes.by_size[0].bytes = (40 | mib)' \
    "fragmentation: OCAMLRUNPARAM=O=220"
  advises 'searching | on_ocaml5(1)' ""
  advises '.holes.by_size[0].bytes = (50 | mib) | .evidence.fragmentation_share = 0.14' \
    "fragmentation: Gc.compact ()"
  advises '.holes.by_size[0].bytes = (10 | mib) | .evidence.fragmentation_share = 0.14' ""
}

@test "advice: keeps the rest of OCAMLRUNPARAM, quoted for the shell" {
  OCAMLRUNPARAM=b,o=120,O=400 advises marking "marking: OCAMLRUNPARAM=b,O=400,o=240"
  CAMLRUNPARAM='b,x;y' advises marking "marking: OCAMLRUNPARAM='b,x;y,o=240'"
  OCAMLRUNPARAM=$'\xff' advises marking $'marking: OCAMLRUNPARAM=\xef\xbf\xbd,o=240'
}

@test "advice: a setting that the program overrides is changed in the program" {
  advises 'marking | .settings.space_overhead = 40' \
    "marking: Gc.set { (Gc.get ()) with space_overhead = 200 }"
}

@test "advice: no setting is offered against collections that it cannot change" {
  advises 'compacting | marking' "compactions: OCAMLRUNPARAM=O=1000000"
  advises 'compacting | .evidence.automatic_compactions = 0' "compactions: null"
  advises 'compacting | .evidence.automatic_compactions = 0 | . += {compact_s: 0.01, explicit_s: 5}' \
    "compactions: null"
  advises 'marking | . += {explicit_s: 5, forced_major_cycles: 10}' "explicit_collections: null"
}

@test "advice: the cycles that the runtime forces by itself are not the program's" {
  advises 'marking | . += {major_cycles: 6, forced_major_cycles: 2, explicit_s: 0}' \
    "marking: OCAMLRUNPARAM=o=240"
}

@test "advice: none for what takes little time, is rare, or is unknown" {
  advises '. += {compactions: 4, forced_major_cycles: 2, compact_s: 3, explicit_s: 3.3}' ""
  advises 'ailing | .cpu_s = 1000 | .peak_heap_bytes = 1e6' ""
  advises 'ailing | .processes = 500 | .evidence += {free_list_s: 0, fragmentation_share: 0}' ""
  advises 'ailing | (., .evidence) |= with_entries(select(.key | endswith("_s")).value /= 1000)
    | .peak_heap_bytes = 1e6' ""
  advises 'ailing | .evidence = null | . += {mark_s: null, compact_s: null}' ""
}

@test "advice: in a build, the costliest comes first and names its program" {
  present json '[program, (program | compacting), (program | marking | .name = "slow")] | report_of' >report.json
  satisfies report.json '[.diagnoses[] | [.id, .program]] == [["marking", 2], ["compactions", 1]]' \
    '[.programs[].diagnoses | length] == [0, 1, 1]'
  contains "$("$TREEALLOC_BUILD/tests/present" screen <sample.json)" "slow: Marking dominates"
}
