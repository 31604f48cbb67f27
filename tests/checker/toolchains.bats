#!/usr/bin/env bats
# The checker with other linkers, and with the flags that distributions harden their builds with.

load helpers

HARDENING="-O2 -fcf-protection -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3"
FORTIFIED_CALLS=(read pread pread64 recv recvfrom open open64)

# build_case CASE FLAG...: prints the path of that case of stub-bugs/, built natively with the flags.
build_case() (
  local source=$CHECKER/stub-bugs/$1
  mkdir -p "$BATS_TEST_TMPDIR/$1" && cd "$BATS_TEST_TMPDIR/$1" || exit
  cp "$source/main.ml" "$source/stubs.c" .
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" "${@:2}" stubs.c main.ml >&2 || exit
  echo "$PWD/a.out"
)

# finds_faults TOOL FLAG...: one fault needs the calls of [@@noalloc] externals to be redirected, one
# a protected page and the unwinder, and one the stand-ins for libc.
finds_faults() {
  check "$1" -- "$(build_case noalloc_overflow "${@:2}")"
  found overflow
  blames blank_line
  check "$1" --stress -- "$(build_case field_eval_order "${@:2}")"
  found use-after-move
  blames build_status_reply
  check "$1" -- "$(build_case lock_released_read_call "${@:2}")"
  found use-without-lock
}

# works_with LINKER
works_with() {
  local flags=(-ccopt "-fuse-ld=$1") path
  command -v "ld.$1" || skip "ld.$1 is not installed"
  finds_faults no-valgrind "${flags[@]}"
  if is_full; then finds_faults valgrind "${flags[@]}"; fi
  path=$(program native "$VARIANT" "$CHECKER/programs/outside.ml" "${flags[@]}")
  check no-valgrind --stress -- "$path" constant
  clean
  [[ $output == literal ]]
  if has_naked_pointers; then return; fi
  check no-valgrind -- "$path" function
  found naked-pointer
  blames box_function
}

@test "a program linked by GNU ld is checked" {
  works_with bfd
}

@test "a program linked by gold is checked" {
  works_with gold
}

@test "a program linked by lld is checked" {
  works_with lld
}

@test "a program linked by mold is checked" {
  works_with mold
}

@test "the [@@noalloc] calls of a static program are checked" {
  check no-valgrind -- "$(build_case noalloc_overflow -ccopt -static)"
  found overflow
  says '^  the red zone after the block was overwritten'
  says '^faulty function: '
}

@test "hardened stubs are checked" {
  finds_faults no-valgrind -ccopt "$HARDENING"
}

@test "a fortified call of libc is reported if it is given the heap, and works if not" {
  local path name
  path=$(own_program native libc_calls)
  for name in "${FORTIFIED_CALLS[@]}"; do
    check no-valgrind -- "$path" "$name" heap
    found use-without-lock
    says "^  $name was given 0x[0-9a-f]+, in the heap"
    check no-valgrind -- "$path" "$name" own
    clean
    holds "$output == 8"
  done
}

@test "a fortified call of libc still aborts on a wrong size or a missing mode" {
  local path name
  path=$(own_program native libc_calls)
  ulimit -c 0
  for name in "${FORTIFIED_CALLS[@]}"; do
    capture "$path" "$name" beyond
    exited 134
    says 'buffer overflow detected|without a mode'
  done
}

@test "a harmless EFAULT does not excuse an earlier one on the heap" {
  local path
  path=$(own_program native libc_calls)
  check no-valgrind -- "$path" readv heap
  found use-without-lock
  says 'failed with EFAULT'
  check no-valgrind -- "$path" readv own
  clean
}

@test "the thunks claim indirect branch tracking, but no shadow stack" {
  local notes
  notes=$(readelf --notes "$TREEALLOC_BUILD"/obj/pie/integration/common/arch/x86_64/thunks.o)
  contains "$notes" "x86 feature: IBT"
  lacks "$notes" SHSTK
}

@test "a hardened build of the checker works" {
  full_only
  cd "$BATS_TEST_TMPDIR"
  unset MAKEFLAGS
  "$TOP/configure" --with-alloc="$TREEALLOC_ALLOC" --with-ocaml="$OCAMLOPT" CC="$CC" \
    CFLAGS="-g -fstack-protector-strong $HARDENING"
  make -j "$(nproc)" build/lib/libasmrun_tree_check.a
  TREEALLOC_BUILD=$PWD/build
  finds_faults no-valgrind -ccopt "$HARDENING"
  finds_faults valgrind -ccopt "$HARDENING"
}
