#!/usr/bin/env bats
# On OCaml 5, `treealloc run` patches the runtime's code. That holds up under domains, effects and
# compaction, and a program whose code cannot be patched runs as usual.
# shellcheck disable=SC2154 # bats sets stderr.

load helpers

setup() {
  ocaml5_only
  needs adopt
  cd "$BATS_TEST_TMPDIR" || return
}

# same_in_parallel MODE [FLAG...]: programs/parallel.ml prints the same alone and under `run`.
same_in_parallel() {
  local binary
  binary=$(program "$1" stock "$OWN/parallel.ml" "${@:2}")
  run_stock "$binary"
  run_ours "$TREEALLOC" run -- "$binary"
  same_output
  printed "compacted: true"
}

# is_left_alone REASON COMMAND...: a command that runs programs/parallel.ml prints the same under
# `run`, where one line gives the reason. A summary from our allocator would be a second line.
is_left_alone() {
  run_stock "${@:2}"
  TREEALLOC_OPTIONS=stats=1 run --separate-stderr "$TREEALLOC" run -- "${@:2}"
  says "$1"
  [[ $output == "$(<stock.out)" ]]
}

@test "run: domains, effects and compaction, in native code, under ocamlrun, and with -custom" {
  for mode in native bytecode custom; do
    same_in_parallel "$mode"
  done
}

@test "run: domains, effects and compaction pass the debug runtime's checks" {
  tree_only
  # On its own heap, the debug runtime of 5.3.0 fails an assertion about its pools in this program.
  run_stock "$(program native stock "$OWN/parallel.ml")"
  for mode in native custom; do
    binary=$(program "$mode" stock "$OWN/parallel.ml" -runtime-variant d)
    OCAMLRUNPARAM=v=0,V=1,s=4k run_ours "$TREEALLOC" run -- "$binary"
    same_output
  done
}

@test "run: domains, effects and compaction in a program at a fixed address" {
  same_in_parallel native -ccopt -no-pie
  contains "$(readelf -h parallel-native)" "EXEC"
}

@test "run: the workloads with domains and effects print the stock checksums" {
  mapfile -t workloads <"$TOP/tests/workloads/domains/sizes"
  holds "${#workloads[@]} > 0"
  for line in "${workloads[@]}"; do
    read -r name size <<<"$line"
    same_under_run native "$TOP/tests/workloads/domains/$name.ml" $((size / 100))
  done
}

@test "run: composes with time, in either order, under domains, effects and compaction" {
  binary=$(program native stock "$OWN/parallel.ml")
  run_stock "$binary"
  both() {
    rm -f report.json
    TREEALLOC_OPTIONS=stats=1 launch ours "$@" "$binary"
    same_output
    holds "$(figure ours allocations) > 10000"
    jq -e --arg alloc "${TREEALLOC_ALLOC/stock/pools}" \
      '.compactions >= 3 and .settings.allocator == $alloc' report.json
  }
  both "$TREEALLOC" run "$TREEALLOC" time --json report.json
  both "$TREEALLOC" time --json report.json "$TREEALLOC" run
}

@test "run: a request for more memory than there is raises Out_of_memory, and the program goes on" {
  cat >greedy.ml <<'END'
let () =
  let rows = List.init 1000 (Array.make 200) in
  (try ignore (Sys.opaque_identity (Bytes.create (1 lsl 30))) with Out_of_memory -> print_endline "refused");
  Gc.compact ();
  assert (rows = List.init 1000 (Array.make 200))
END
  with_address_limit 524288
  same_under_run native "$PWD/greedy.ml"
  printed refused
}

@test "run: no page stays both writable and executable" {
  echo 'let () = print_string In_channel.(with_open_bin "/proc/self/maps" input_all)' >maps.ml
  MIN_ALLOCATIONS=0 run_ours "$TREEALLOC" run -- "$(program native stock "$PWD/maps.ml")"
  grep -q ' r-xp .*/maps-native$' ours.out
  run ! grep ' .wx. ' ours.out
}

@test "run: where code may not be written, the program runs with a line that says so" {
  build_c denying <<'END'
#include <sys/prctl.h>
#include <unistd.h>
enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 }; /* older headers lack these */
int main(int count, char **words) {
  (void)count;
  return prctl(SET_MDWE, (long)REFUSE_EXEC_GAIN, 0L, 0L, 0L) != 0 || execvp(words[1], words + 1);
}
END
  ./denying true || skip "this kernel has no PR_SET_MDWE"
  is_left_alone "the system does not let its code be patched" \
    ./denying "$(program native stock "$OWN/parallel.ml")"
}

@test "run: a program whose runtime is a shared library runs, with a line that says so" {
  library=$("$OCAMLOPT" -where)
  [[ -e $library/libcamlrun_shared.so ]] || skip "this OCaml has no shared runtime"
  LD_LIBRARY_PATH=$library is_left_alone "the runtime is a shared library" \
    "$(program custom stock "$OWN/parallel.ml" -without-runtime -cclib -lcamlrun_shared)"
}

@test "run: a program that hides one function of the heap runs, with a line that names it" {
  echo '{ local: caml_sweep; };' >hidden.map
  is_left_alone "caml_sweep is not exported" \
    "$(program native stock "$OWN/parallel.ml" -ccopt "-Wl,--version-script=$PWD/hidden.map")"
}
