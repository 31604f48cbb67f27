#!/usr/bin/env bats
# Real OCaml programs on the allocator, built for aarch64 and run under qemu-user, with both of the
# page sizes that aarch64 kernels commonly have. The script `run` beside this file sets up the build.

load ../lib/common
load ../lib/parallel

PAGE_SIZES=(4096 65536)

setup() {
  needs tree
}

# same_when_emulated MODE NAME [ARG...]: at each page size, the program prints on the tree what it
# prints on the stock runtime. MODE is native or bytecode, and NAME is as for `program`.
same_when_emulated() {
  local stock ours page_bytes
  if [[ $1 == native ]]; then
    stock=("$(program native stock "$2")") ours=("$(program native _tree "$2")")
  else
    stock=("$QEMU_LD_PREFIX/usr/bin/ocamlrun" "$(program bytecode stock "$2")")
    ours=("$TREEALLOC_BUILD/bin/ocamlrun_tree" "${stock[1]}")
  fi
  with_launcher qemu-aarch64
  run_stock "${stock[@]}" "${@:3}"
  for page_bytes in "${PAGE_SIZES[@]}"; do
    with_launcher qemu-aarch64 -p "$page_bytes"
    run_ours "${ours[@]}" "${@:3}"
    same_output
  done
}

# same_workload NAME: at a hundredth of the size that the benchmarks use, in the test's MODE.
same_workload() {
  local folder=$TOP/tests/workloads size
  [[ -e $folder/$1.ml ]] || folder+=/extra
  size=$(awk -v name="$1" '$1 == name { print $2 }' "$folder/sizes")
  # A small minor heap makes even a short run promote, and so use the major heap.
  OCAMLRUNPARAM=s=4k MIN_ALLOCATIONS=100 \
    same_when_emulated "$MODE" "$folder/$1.ml" $(((size + 99) / 100))
}

# same_workloads MODE SIZES_FILE...
same_workloads() {
  local MODE=$1 names
  mapfile -t names < <(awk '/^[a-z]/ { print $1 }' "${@:2}")
  side_by_side same_workload "${names[@]}"
}

@test "aarch64: the emulator gives a program the page size that is asked for" {
  for page_bytes in "${PAGE_SIZES[@]}"; do
    qemu-aarch64 -p "$page_bytes" -E LD_SHOW_AUXV=1 "$TREEALLOC_BUILD/bin/ocamlrun_tree" -vnum |
      grep -xE "AT_PAGESZ: +$page_bytes"
  done
}

@test "aarch64: the workloads print the stock checksums in native code" {
  same_workloads native "$TOP"/tests/workloads/{sizes,extra/sizes}
}

@test "aarch64: the core workloads print the stock checksums in bytecode" {
  same_workloads bytecode "$TOP/tests/workloads/sizes"
}

@test "aarch64: chunks and pages are given back, and their addresses can be used again" {
  same_when_emulated native burst dropped
  holds "$(figure ours released_chunks) > 0"
  same_when_emulated native burst pinned
  holds "$(figure ours purged_bytes) > 0"
}

@test "aarch64: compaction shrinks the heap" {
  same_when_emulated native compaction explicit
}
