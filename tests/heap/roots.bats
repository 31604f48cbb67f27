#!/usr/bin/env bats
# What `treealloc heap` says keeps the memory.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

@test "heap: a global table is named, with its line and the path to its entries" {
  watch "$(leaky native)" table
  blames_table
  reports ".roots[0] | .name == \"Leaks.Registry.handlers\" and .line == $(line_of 'let handlers')" \
    '.roots[0].largest_group | . == {what: "array", blocks: 10000, bytes: 8080000}' \
    '.roots[0].path | length == 5 and (.[3] | startswith("closure of Leaks.")) and .[4] == "array of 100"' \
    ".sites[0] | (.file | endswith(\"leaks.ml\")) and .line == $(line_of 'Array.make 100 id')" \
    '.sites[0].kept_by == .roots[0].name' '.notes == []'
  contains "$(<screen)" "Leaks.Registry.handlers"
  is_documented report heap.md
  nothing_left_in "$TMPDIR"
}

@test "heap: and in bytecode" {
  watch "$(leaky custom)" table
  blames_table
}

@test "heap: and on the tree, linked or by treealloc run" {
  tree_only
  watch "$(leaky native _tree)" table
  blames_table
  watch "$TREEALLOC" run -- "$(leaky native)" table
  blames_table
}

@test "heap: without -g, a global is known by its users; stripped, it keeps its name" {
  cp "$BATS_TEST_DIRNAME"/programs/leaks.ml plain.ml
  cp "$BATS_TEST_DIRNAME"/programs/leaks_stubs.c plain_stubs.c
  watch "$(program native stock "$PWD/plain.ml")" table
  reports '.roots[0].name | test("^Plain.s global [0-9]+, used by .*Plain.*open_session")' \
    '.sites[0].function == "Plain.open_session"' 'any(.notes[]; contains("-g"))'
  # A module's first global must not take the name of the function before its top level.
  printf '%s\n' 'let table = Hashtbl.create 8' \
    'let[@inline never] fill () = Hashtbl.add table 1 (Array.make 100_000 0); print_newline ()' \
    'let () = fill ()' >first.ml
  watch "$(program native stock "$PWD/first.ml")"
  reports '.roots[0].name | test("^First(.table$|.s global )")'
  strip -o stripped "$(leaky native)"
  watch ./stripped table
  blames_table
}

@test "heap: globals keep their names however they are defined" {
  cp "$BATS_TEST_DIRNAME/programs/globals.ml" .
  "$OCAMLOPT" -g globals.ml -o usual
  "$OCAMLOPT" -g -nodynlink -ccopt -no-pie globals.ml -o fixed
  "$OCAMLOPT" -g -shared globals.ml -o globals.cmxs
  echo 'let () = Dynlink.loadfile "./globals.cmxs"' >host.ml
  "$OCAMLOPT" -linkall -I +dynlink dynlink.cmxa host.ml -o host
  for binary in usual fixed host; do
    watch ./$binary
    reports '[.roots[] | select(.retained_bytes > 80000).name | select(startswith("Globals"))[8:]]
      == ["boxes", "second", "first", "Applied", "memo", "delayed", "table", "tried", "chosen", "left"]'
  done
}

@test "heap: each global retains only what no other reaches" {
  watch "$(leaky native)" parts
  reports 'root("Leaks.Registry.first") != null' \
    '[.roots[:4][].name] == ["shared by Leaks.Registry.first and Leaks.Registry.second",
      "Leaks.Registry.queue", "Leaks.Registry.second", "Leaks.Registry.first"]' \
    '.roots[0].retained_bytes == 8 * $own.bytes' '.roots[2].retained_bytes | near(2 * $own.bytes; 100)' \
    '.roots[3].retained_bytes | near($own.bytes; 100)' \
    'first(.sites[] | select(.function == "Leaks.make_message")) | .via == "Stdlib.Bytes.make"'
}

@test "heap: in random graphs, a global retains what the runtime says that only it reaches" {
  sharing=$(leaky native stock sharing)
  for seed in 1 2 3; do
    watch "$sharing" $seed
    reports '(.roots | map({(.name): .retained_bytes}) | add) as $kept
        | [$kept["Sharing.g\(0, 1, 2, 3, 4)"]] == $own.alone' \
      '([.roots[] | select(.name | contains("Sharing.g")).retained_bytes] | add) == $own.together'
  done
}

@test "heap: what two globals with one name share is theirs, and a top level has no caller" {
  cat >pair.ml <<'END'
let add, count =
  let log = ref [] in
  ((fun text -> log := text :: !log), fun () -> List.length !log)
let () = for _ = 1 to 1000 do add (Bytes.create 1000) done
END
  "$OCAMLOPT" -g pair.ml -o pair
  watch ./pair
  reports '.roots[0] | .name == "Pair.add" and .kind == "global" and .retained_bytes > 1000000' \
    '.sites[0] | .function == "Pair" and .caller == null'
}

@test "heap: a burst that only a frame kept is reported, though it was over before the end" {
  for mode in native custom; do
    watch "$(leaky $mode)" burst
    reports '.at_exit | not' '.roots[0].name | test("^the frame of Leaks.(hold_in_frame|make_entries)")' \
      '.roots[0].retained_bytes | about($own.bytes; 0.15)' '.timeline[-1].bytes < $own.bytes / 2' \
      '[.timeline[].sites[] | select(.function == "Leaks.make_entry").bytes] | max | about(5600000; 0.2)'
  done
}

@test "heap: C's roots, callbacks and finalisers are told apart" {
  watch "$(leaky native)" other_roots
  reports 'root("the C global root last_event").retained_bytes == $own.bytes' \
    'root("C global roots that hold data from Leaks.make_entry").retained_bytes | about(2 * $own.bytes; 0.01)' \
    'root("the callback \"on_event\"").retained_bytes == 3 * $own.bytes' \
    'root("the finaliser Leaks.").retained_bytes | about(4 * $own.bytes; 0.01)'
}

@test "heap: what only a weak array holds is put down to that array" {
  watch "$(leaky native)" weak
  reports '.roots[0] | .name == "weak pointers or ephemerons under Leaks.weak_entries"
    and .retained_bytes == $own.bytes'
}

@test "heap: the frame of a thread that is asleep" {
  for mode in native custom; do
    run -137 watch "$(leaky $mode)" thread
    reports 'root("the frame of Leaks.worker").retained_bytes | about($own.bytes; 0.1)'
  done
}

@test "heap: a long list overflows no stack" {
  leaks=$(leaky native)
  ulimit -s 1024
  watch "$leaks" long_list $((${TREEALLOC_TEST_FULL:-0} ? 10000000 : 500000))
  reports '.roots[0] | .name == "Leaks.cells" and .blocks == $own.bytes / 24 + 1' \
    '.roots[0].largest_group.bytes == $own.bytes'
}

@test "heap: fibers that wait, with their stacks, and one that runs" {
  ocaml5_only
  for mode in native custom; do
    watch "$(leaky $mode stock parallel_leaks)" fibers
    reports '.roots[0].name | endswith("waiters, through fibers that wait in Parallel_leaks.await_reply")' \
      '.roots[0] | .off_heap_bytes > 100000 and (.retained_bytes - .off_heap_bytes | about($own.bytes; 0.03))' \
      'root("a fiber, in the frame of Parallel_leaks.run_in_fiber").retained_bytes | about(2400000; 0.01)'
  done
}
