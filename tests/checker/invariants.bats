#!/usr/bin/env bats
# A stub damages the real heap, and the checker names the invariant.

load helpers

export CPATH=$TOP # the stubs read the allocator's own headers

# corrupt DAMAGE ENDING [SETTING]
corrupt() {
  local path
  path=$(own_program native corrupt)
  TREEALLOC_OPTIONS=quarantine_mb=0${3:+,$3} check no-valgrind "$path" "$1" "$2"
}

# breaks DAMAGE INVARIANT: the report places the damage in a block, between its neighbours.
breaks() {
  corrupt "$1" exit
  found "invariant $2"
  contains "$REPORT" previous
  [[ $1 == size ]] || contains "$REPORT" next
  stack_has "noticed at" .
}

@test "an undamaged heap passes every check" {
  for ending in exit collect minor; do
    corrupt none "$ending" check_every=1
    clean
  done
}

@test "a header with a wild size breaks tiling" {
  breaks size tiling
}

@test "a header of an impossible colour breaks colours" {
  breaks colour colours
}

@test "a wrong count breaks free-total" {
  corrupt total exit
  found "invariant free-total"
}

@test "a hole's link to a live block breaks membership" {
  is_ocaml5 || tree_only
  breaks link membership
}

@test "a run of free slots that covers a live block breaks membership" {
  from_release 5.5
  [[ $TREEALLOC_ALLOC == stock ]] || skip "only the stock allocator has pools"
  breaks run membership
  contains "$REPORT" "covers a block in use"
}

@test "a field that points into free space breaks dangling-field" {
  breaks dangling dangling-field
  contains "$REPORT" "field 7"
}

@test "a field that points into a block breaks interior-field" {
  breaks interior interior-field
  contains "$REPORT" "800 bytes"
}

@test "the heap is checked during a major cycle, before the exit" {
  corrupt dangling collect
  found "invariant dangling-field"
  stack_has "noticed at" caml_gc_full_major
}

@test "check_every=N checks at every Nth collection" {
  corrupt dangling minor check_every=1000000
  clean
  corrupt dangling minor check_every=3
  found "invariant dangling-field"
}

# tree_breaks "HEAP DAMAGE INVARIANT WORDS...": OCaml 5's tree. The report has those words.
tree_breaks() {
  local heap damage invariant words path
  read -r heap damage invariant words <<<"$1"
  path=$(own_program native corrupt_tree)
  TREEALLOC_OPTIONS=quarantine_mb=0,check_every=1 check no-valgrind "$path" "$damage" "$heap"
  if [[ $damage == none ]]; then
    clean
  else
    found "invariant $invariant"
    contains "$REPORT" "$words"
  fi
}

# all_tree_breaks ITEM...
all_tree_breaks() {
  ocaml5_only
  tree_only
  own_program native corrupt_tree
  side_by_side tree_breaks "$@"
}

@test "damage to a space's index or totals is found" {
  all_tree_breaks "own none" "own swap order out of place" "own split coalesced follows a hole" \
    "own largest maxima as its largest hole" "own top maxima a space's top" \
    "own cursor tiling cursor" "own free-words free-total free words" \
    "own used-words free-total words in use" "own blocks free-total blocks, but its chunks" \
    "own slabs free-total a space's slabs"
}

@test "damage to another domain's heap, or to an orphan, is found" {
  all_tree_breaks {other,orphan}" "{none,"link membership no hole","used-words free-total in use"}
}

@test "damage to the depot is found" {
  all_tree_breaks "own freed membership is not lent" "own warmed membership warm, but not free" \
    "own lost membership in no space" "own shared membership another space" \
    "own warm-slabs free-total warm slabs" "own lent-slabs free-total lent slabs" \
    "own orphans free-total orphans"
}

@test "the checks work over the stock allocator too" {
  full_only
  tree_only
  cd "$BATS_TEST_TMPDIR"
  "$CHECKER/../../configure" --with-alloc=stock --with-ocaml="$OCAMLOPT" CC="$CC" CFLAGS="-O0 -g"
  env -u MAKEFLAGS make -j"$(nproc)" build/lib/libasmrun_tree_check.a
  # shellcheck disable=SC2034 # The helpers read these.
  TREEALLOC_BUILD=$PWD/build CACHE=$PWD/cache
  corrupt none collect stats=1
  exited 0
  says '^treealloc: allocator=stock '
  breaks size tiling
  breaks colour colours
  breaks dangling dangling-field
  breaks interior interior-field
  corrupt total exit
  found "invariant free-total"
}
