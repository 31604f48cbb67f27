#!/usr/bin/env bats
# Counts, times, sizes and evidence.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

@test "time: counts are those of Gc.quick_stat, native and bytecode" {
  for kind in native bytecode; do
    scene $kind counts 100000
    counts_agree
    is_coherent
    reports ".programs[0] | .backend == \"$kind\" and .ocaml == \"$RELEASE\" and .name == \"scenes\"" \
      '.format_version == 1 and .processes == 1 and .notes == [] and .lost_event_words == 0' \
      '.minor_s > 0 and .mark_s > 0 and .sweep_s > 0 and .compact_s > 0' \
      '.peak_rss_bytes > 2e6 and .peak_live_bytes <= .peak_heap_bytes'
  done
}

@test "time: the collector does exactly what it does unobserved" {
  ocaml4_only
  for kind in native bytecode tree; do
    for params in s=256k s=32k,w=5,a=0; do
      export OCAMLRUNPARAM=$params
      for name in unforced cache; do
        scene $kind $name 100000
        "$(built $kind)" $name 100000 | diff - own.json
      done
    done
  done
}

@test "time: a program on the tree, linked or under run, is measured and named so" {
  needs adopt
  tree_only
  scene tree counts 100000
  counts_agree
  is_coherent
  reports '.settings.allocator == "tree" and .compact_s > 0'
  with_launcher "$TREEALLOC" run --
  scene native counts 100000
  counts_agree
  is_coherent
  reports '.settings.allocator == "tree" and .holes.count > 0'
}

@test "time: the debug runtime's assertions hold" {
  OCAMLRUNPARAM=v=0 scene debug counts 30000
  counts_agree
}

@test "time: explicit collections are the collector's time, and what lies between is not" {
  for call in major full_major compact; do
    scene native $call 0
    is_coherent
    scene native $call 200
    reports '.gc_s | near($own.collecting_s; 150)' '.cpu_s - .gc_s | near(24000; 150)' \
      '.explicit_s > 0.5 * .gc_s and .mark_s >= 2400 and .sweep_s >= 18000' \
      "(.compact_s >= 2400) == (\"$call\" == \"compact\")" \
      '.evidence.automatic_compactions == 0 and .max_pause_s > .explicit_s / 30' \
      '[.timelines[0].events[] | select(.explicit and .phase == "mark")] | length >= 10'
    ! is_ocaml5 || reports '.explicit_s > .mark_s + .sweep_s + .compact_s'
  done
}

@test "time: finalisers are timed once, and one that raises claims nothing" {
  scene native finalisers 0
  is_coherent
  scene native finalisers 200
  reports '.finalise_s | near(4000; 150)' '.minor_s | near(4000; 150)' '.gc_s | near(8000; 150)' \
    '.cpu_s | near(28000; 150)'
}

@test "time: while the collector waits for the CPU its pause grows, and its time does not" {
  scene native preempted 300000
  reports '.max_pause_s >= 200 and .gc_s > 0 and .gc_s < 150 and .cpu_s < 150'
}

@test "time: live data and holes are those of Gc.stat" {
  timed --html page.html "$(built native)" holes
  reports '.live_bytes | near($own.live_bytes; 1e5)'
  if is_ocaml5; then
    reports '.holes.free_bytes | near($own.free_bytes; 4096)' '.heap_map == null'
    return
  fi
  reports '.holes | .walked_share == 1 and .free_bytes == $own.free_bytes' \
    '.holes | .largest_bytes == $own.largest_bytes and (.count | near($own.count; 2))' \
    '.holes.by_size | any(.from_bytes == 4096 and .count > 1500)' \
    '.holes.free_bytes as $free | .heap_map
      | (.free_percent | add) / 100 * .cell_bytes | near($free; 0.02 * $free)'
}

@test "time: a heap too large to walk whole gets a fair estimate of its holes" {
  ocaml4_only
  scene native riddle
  reports '.holes.walked_share < 0.5 and .holes.free_bytes == $own.free_bytes' \
    '.holes.count | near($own.count; 0.2 * $own.count)'
}

@test "time: settings are those in effect, beside those at the start" {
  OCAMLRUNPARAM=o=90,s=128k scene native settings 100000
  counts_agree
  is_coherent
  reports '.settings | .space_overhead == 77 and .minor_heap_words == 65536' \
    '.startup_settings | .space_overhead == 90 and .minor_heap_words == 131072' \
    ".settings.allocator == \"$([[ $RELEASE == 4.* ]] && echo first-fit || echo pools)\""
}

@test "time: evidence shows a deep stack and costly custom blocks, and only where they are" {
  scene native unforced 100000
  reports '.evidence | .max_stack_bytes < 1e4 and .custom_share < 0.1'
  scene native deep 1000000
  reports '.evidence.mean_stack_bytes > 3e6'
  scene native scans
  reports '.evidence.stack_scan_s | near(2000; 150)' '.minor_s | near(6000; 150)'
  scene native custom 20000
  reports '.evidence.custom_share > 0.9'
}

@test "time: evidence shows a long search of the free list, and automatic compactions" {
  ocaml4_only
  OCAMLRUNPARAM=a=0,i=15k scene native fragment
  reports '.evidence.free_list_s | near($own.searching_s; 0.3 * $own.searching_s)' \
    '$own.searching_s > 2000 and .evidence.fragmentation_share > 0.02'
  OCAMLRUNPARAM=a=2,i=15k scene native fragment
  reports '.evidence.free_list_s < 0.02 * .minor_s'
  OCAMLRUNPARAM=O=100 scene native bursts
  reports '.compactions > 1 and .evidence.automatic_compactions == .compactions' \
    '.compact_s > 0 and .explicit_s == 0'
}

@test "time: a run of many collections keeps a bounded timeline, with its longest event" {
  OCAMLRUNPARAM=s=4k scene native one_slow 2000000
  reports '.minor_collections > 7000' \
    '.timelines[0] | .events_seen > 7000 and (.events | length | . > 2000 and . <= 4096)' \
    '.timelines[0] | (.series | length <= 512) and (.events | map(.at_s) | . == sort)' \
    '.max_pause_s >= 200 and (.timelines[0].events | map(.duration_s) | max >= 200)'
}

@test "time: collections with hardly any work between them are separate pauses" {
  scene native restless 2000
  reports '.minor_collections >= 2000 and .pauses >= 1900'
}
