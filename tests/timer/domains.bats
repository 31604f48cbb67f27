#!/usr/bin/env bats
# OCaml 5: domains, fibers and the ring of runtime events.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

domains() {
  local binary
  binary=$(built "$1" domains)
  timed "$binary" "$2"
}

@test "time: each domain has its row, and the rows add up" {
  ocaml5_only
  for kind in native bytecode; do
    domains $kind four
    counts_agree
    is_coherent
    reports '(.domains | length) == 5 and .lost_event_words == 0' \
      '.minor_words == ([.domains[].minor_words] | add) and .pauses == ([.domains[].pauses] | add)' \
      '.gc_s as $all | [.domains[].gc_s] | add | near($all; 1e-6)' \
      '.domains | .[0].minor_words < 1e5 and (.[1:] | all(.minor_words >= 2e6 and .minor_s > 0))'
  done
  is_documented report.json time-json.md
}

@test "time: four domains at a time come, compact and go, and no word is lost" {
  ocaml5_only
  domains native waves
  counts_agree
  is_coherent
  reports '.forced_major_cycles == 10 and .compactions > 0 and .compact_s > 0 and .lost_event_words == 0' \
    '.heap_bytes <= .peak_heap_bytes and .peak_heap_bytes < 1e8'
}

@test "time: domains that share one CPU get a note that their spinning is not counted" {
  ocaml5_only
  domains native crowded
  reports '.notes | any(contains("had to share CPUs"))'
}

@test "time: a program reads its own events, and their totals are ours" {
  ocaml5_only
  domains native consume
  reports '$own.lost == 0 and .minor_collections == $own.minor_collections'
  # The scene puts the clock forward by 200 s at a time in each phase. The timeline's events also
  # hold the waits beside a phase.
  for phase in minor mark sweep compact; do
    reports "\$own.$phase >= 200 and (.${phase}_s | near(\$own.$phase; 150))" \
      "([.timelines[0].events[] | select(.phase == \"$phase\").duration_s] | add) >= \$own.$phase - 1e-5"
  done
}

@test "time: the marking that a domain does while it waits for others counts as marking" {
  ocaml5_only
  domains native unlogged
  reports '$own.worked >= 200 and (.mark_s | near($own.worked; 150)) and .minor_s + .other_gc_s < 150'
}

@test "time: lost or paused events leave the times unknown, and the counts right" {
  ocaml5_only
  for scene in pause flood; do
    domains native $scene
    counts_agree
    reports '[.gc_s, .minor_s, .max_pause_s, .domains[].gc_s] | all(. == null)' \
      '.notes[0] | contains("lost, paused")'
  done
  reports '.lost_event_words > 100000' '.domains[0].lost_event_words == .lost_event_words'
  OCAMLRUNPARAM=e=20 domains native flood
  is_coherent
}

@test "time: allocation in a fiber is found" {
  ocaml5_only
  domains native fibers
  reports '.allocators[0] | .function == "Domains.in_a_fiber" and .share > 0.8'
}

@test "time: no ring is left behind, but one that the user has asked for stays" {
  ocaml5_only
  mkdir rings
  STATUS=137 scene native kill 9
  export OCAML_RUNTIME_EVENTS_DIR=rings
  STATUS=137 scene native kill 9
  is_coherent
  scene native spawn
  scene native exec 100000
  is_coherent
  [[ -z $(find . -name '*.events') ]] || fail "a ring is left:" ./* rings/*
  OCAML_RUNTIME_EVENTS_START=1 OCAML_RUNTIME_EVENTS_PRESERVE=1 scene native unforced 100000
  is_coherent
  [[ -n $(find rings -name '*.events') ]] || fail "the user's ring is gone"
}

@test "time: children do not inherit the request for a ring" {
  echo 'let () = Gc.full_major (); exit (Sys.command "env")' >parent.ml
  "$OCAMLOPT" parent.ml -o parent
  timed ./parent
  grep -q '^LD_PRELOAD=' own.json
  ! grep OCAML_RUNTIME_EVENTS own.json || fail "an unmeasured child would die of that"
  satisfies report.json '.gc_s > 0'
}

@test "time: a program runs on where the runtime could not make a ring" {
  ocaml5_only
  for settings in e=1 e=8 e=21 b,d=4k d=0x200,e=19; do
    OCAMLRUNPARAM=$settings domains native steady
    reports '.gc_s == null and .minor_collections > 0'
  done
  OCAMLRUNPARAM=e=21,d=8 domains native steady
  is_coherent
  mkdir rings
  OCAML_RUNTIME_EVENTS_DIR=rings domains native move
  reports '.gc_s == null'
  [[ -z $(ls rings) ]] || fail "a ring is left:" rings/*
}

@test "time: the heap holds what an ended domain has left" {
  ocaml5_only
  domains native orphan
  reports '.heap_bytes | near(32e6; 2e6)'
}

@test "time: live data does not depend on where the slices fall" {
  ocaml5_only
  domains native steady
  reports '.peak_live_bytes | near(1.6e6; 1e5)' '.live_bytes | near(1.6e6; 1e5)'
}

@test "time: the counts hold through Gc.ramp_up, which puts the major collector's work off" {
  grep -q ramp_up "$("$OCAMLC" -where)/gc.mli" || skip "this OCaml has no Gc.ramp_up"
  cat >ramp.ml <<'END'
let () =
  let data, work = Gc.ramp_up (fun () -> Array.init 2000 (fun _ -> (Bytes.create 4000, List.init 100 succ))) in
  Gc.ramp_down work;
  for _ = 1 to 20_000 do ignore (Sys.opaque_identity (Bytes.create 4000)) done;
  let live = Obj.reachable_words (Obj.repr data) and minor, promoted, major = Gc.counters () in
  Printf.printf {|{"minor":%.0f,"promoted":%.0f,"major":%.0f,"live":%d}|} minor promoted major (8 * live)
END
  "$OCAMLOPT" -g ramp.ml -o ramp
  timed ./ramp
  is_coherent
  reports '.minor_words | near($own.minor; 2000)' '.major_words | near($own.major; 2000)' \
    '.promoted_words == $own.promoted' '.peak_live_bytes | near($own.live; 0.02 * $own.live)'
}

@test "time: a runtime that cleans up at exit is measured" {
  for kind in native bytecode; do
    OCAMLRUNPARAM=c=1 scene $kind unforced 100000
    is_coherent
    reports '.minor_words | near($own.minor_words; 2000)'
  done
}

@test "time: a forked child starts domains before its first collection, and no word is lost" {
  ocaml5_only
  domains native daemon
  reports '.minor_words | near($own.minor_words; 2000)' \
    '$own.promoted_words == null or .promoted_words == $own.promoted_words'
}
