#!/usr/bin/env bats
# What only OCaml 5 has: domains and effects, and what its later releases add.

load helpers

setup() {
  ocaml5_only
}

# unremarkable "MODE TOOL OPTION NAME EXPECTED [ARG]"
unremarkable() {
  local mode tool option name expected argument path
  read -r mode tool option name expected argument <<<"$1"
  path=$(own_program "$mode" "$name")
  check "$tool" "$option" "$path" "$argument"
  clean
  contains "${output// /_}" "$expected"
}

@test "effects raise no alarm, and Valgrind follows the fibers" {
  local items=("native valgrind --" {native,custom}" no-valgrind --stress")
  ! is_full || items+=("native valgrind --stress" "custom valgrind --")
  for mode in native custom; do own_program "$mode" effects; done
  side_by_side unremarkable "${items[@]/%/ effects total_10587}"
}

@test "plain Valgrind is silent on effects, where it is lost on the stock runtime" {
  capture valgrind -q --error-exitcode=9 "$(own_program native effects)"
  clean
  capture valgrind -q --error-exitcode=9 --exit-on-first-error=yes \
    "$(program native stock "$CHECKER/programs/effects.ml")"
  exited 9
}

@test "four domains share the checker's state, with threads, compaction and resizing" {
  local passed=whole_true,_unfinalised_0 size=1
  ! is_full || size=5
  TREEALLOC_OPTIONS=check_every=50 unremarkable "native no-valgrind -- domains $passed $((600 * size))"
  unremarkable "native no-valgrind --stress domains $passed $((30 * size))"
  unremarkable "custom no-valgrind -- domains $passed $((200 * size))"
}

@test "one domain may watch the young blocks of another die or survive" {
  unremarkable "native no-valgrind -- watched ran_5000,_kept_5000"
}

@test "four domains under Valgrind" {
  unremarkable "native valgrind -- domains whole_true,_unfinalised_0 40"
  ! is_full || unremarkable "native valgrind --stress domains whole_true,_unfinalised_0 20"
}

@test "a stack goes on from a fiber into its handler" {
  check no-valgrind --stress "$(case_program unrooted_in_fiber native faulty)"
  found use-after-free
  stack_has "noticed at" 'Main.in_fiber'
  stack_has "noticed at" 'Main.handler'
}

@test "stats=1 counts the allocations, and c=1 ends cleanly" {
  OCAMLRUNPARAM=c=1 TREEALLOC_OPTIONS=stats=1 check no-valgrind "$(own_program native effects)"
  exited 0
  says "^treealloc: allocator=$TREEALLOC_ALLOC allocations=[1-9][0-9]{2,}( |\$)"
  holds "$(grep -c allocator= <<<"$REPORT") == 1"
}

@test "a compaction moves every block of up to 128 words and no other, and V=1 agrees" {
  tree_only
  local path
  path=$(own_program native moving)
  for tool in valgrind no-valgrind; do
    OCAMLRUNPARAM=V=1 TREEALLOC_OPTIONS=quarantine_mb=0 check "$tool" "$path" census
    clean
    [[ $output == "moved 127, of up to 127 fields, whole true, counted true" ]] ||
      refute "printed: $output"
  done
}

@test "a pointer kept across a compaction is found if its block has moved" {
  local path
  path=$(own_program native moving)
  if [[ $TREEALLOC_ALLOC == tree ]]; then
    check no-valgrind "$path" stale 128
    clean
    check no-valgrind "$path" stale 127
  else # here large blocks move too
    check valgrind "$path" stale 512
  fi
  found use-after-move
  blames moving_read_after
}

@test "Gc.ramp_up and atomic record fields raise no alarm" {
  from_release 5.4
  local items=("native valgrind --" {native,custom}" no-valgrind --stress")
  ! is_full || items+=("native valgrind --stress" "custom valgrind --")
  for mode in native custom; do own_program "$mode" ramp_up; done
  side_by_side unremarkable "${items[@]/%/ ramp_up whole_true,_deferred_true,_swapped_true none}"
}

@test "a fault during Gc.ramp_up is found" {
  from_release 5.4
  check no-valgrind --stress "$(own_program native ramp_up)" unrooted
  found use-after-free
  blames ramp_up_box_unrooted
}

@test "the clean-up at exit finalises each live block once, with or without a domain left running" {
  from_release 5.4
  local path
  path=$(own_program native clean_up)
  for tool in valgrind no-valgrind; do
    OCAMLRUNPARAM=c=1 check "$tool" "$path" none
    clean
    [[ $(sort <<<"$output") == $'finalised large\nfinalised small' ]] || refute "printed: $output"
  done
  OCAMLRUNPARAM=c=1 check no-valgrind "$path" unjoined
  clean
}

@test "a faulty finaliser is found in the clean-up at exit" {
  from_release 5.4
  local path
  path=$(own_program native clean_up)
  OCAMLRUNPARAM=c=1 check valgrind "$path" reads-past
  found overflow
  blames finalise_reading_past
  OCAMLRUNPARAM=c=1 check no-valgrind "$path" allocates
  found finaliser-allocates
  blames finalise_allocating
}

@test "blocks made and moved while a cycle sweeps, idles or marks stay whole" {
  from_release 5.5
  own_program native phases
  TREEALLOC_OPTIONS=check_every=20 side_by_side unremarkable \
    "native no-valgrind -- phases whole_true "{sweeping,idle,marking} \
    "native valgrind -- phases whole_true idle"
}

@test "a report names the phases that come before marking" {
  from_release 5.5
  local path
  path=$(own_program native phases)
  for phase in sweeping idle marking; do
    check no-valgrind "$path" "$phase" overflow
    found overflow
    says "^GC phase: ${phase/marking/sweeping and marking}\$"
  done
}

@test "a root that goes bad while a cycle idles is found before the marker follows it" {
  from_release 5.5
  check no-valgrind "$(own_program native phases)" idle root
  found naked-pointer
  says '^GC phase: idle$'
}
