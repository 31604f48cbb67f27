#!/usr/bin/env bats
# The benchmark's workloads, and the OCaml compiler.

load helpers

# same_workloads FOLDER: each workload of FOLDER/sizes, at a hundredth of its size.
same_workloads() {
  local workloads line name size
  mapfile -t workloads < <(grep -v '^\(#\|$\)' "$1/sizes")
  holds "${#workloads[@]} > 0"
  for line in "${workloads[@]}"; do
    read -r name size <<<"$line"
    echo "$name"
    MIN_ALLOCATIONS=1 same_as_stock native "$VARIANT" "$1/$name.ml" $(((size + 99) / 100))
  done
}

@test "the workloads print the stock checksums" {
  same_workloads "$TOP/tests/workloads"
}

@test "the extra workloads print the stock checksums" {
  same_workloads "$TOP/tests/workloads/extra"
}

@test "a relinked ocamlopt compiles the standard library's sources to the same bytes" {
  cd "$BATS_TEST_TMPDIR"
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -I +compiler-libs \
    ocamlcommon.cmxa ocamloptcomp.cmxa optmain.cmx -o relinked
  stdlib=$("$OCAMLOPT" -where)
  mkdir sources
  # The prefix keeps the copies from shadowing the modules that they use.
  for name in camlinternalFormat format scanf hashtbl map set list ephemeron arg; do
    cp "$stdlib/$name.ml" "sources/copy_$name.ml"
  done
  # Both compile in the same folder, because an object of OCaml 5 holds that folder's name.
  cp -R sources work
  (cd work && "$OCAMLOPT" -w -a -c ./*.ml)
  mv work by-stock
  mv sources work
  (cd work && MIN_ALLOCATIONS=1000000 run_ours ../relinked -w -a -c ./*.ml)
  [[ -s work/copy_format.o && -s work/copy_format.cmx ]]
  diff -r by-stock work
}
