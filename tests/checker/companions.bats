#!/usr/bin/env bats
# The checker beside other tools and languages: gdb, AddressSanitizer and C++.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# link_here FILE_OR_FLAG...: builds ./a.out.
link_here() {
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -I +unix unix.cmxa "$@"
}

# debugged TOOL COMMANDS ARG...: runs habits.ml under --gdb, from a shell that hides its streams.
debugged() {
  # shellcheck disable=SC2016 # The inner shell expands it.
  check "$1" --gdb --stress -- sh -c '"$@" <&- >/dev/null 2>&1; exit 0' sh \
    "$(own_program native habits)" "${@:3}" <<<"$2"
  exited 99
  says '^treealloc: process [0-9]+ has stopped'
}

@test "--gdb stops where the checker has a finding" {
  full_only
  debugged no-valgrind 'print 6 * 7' forget
  contains "$output" ta_stub_returns
  contains "$output" "= 42"
}

@test "--gdb stops at the instruction that Valgrind objects to" {
  full_only
  debugged valgrind $'frame\nprint 6 * 7\ncontinue' scribble
  [[ $output == *"#0  "*"habits_scribble ("*"bytes[Long_val(index)] = 1;"*"= 42"* ]]
  says '^faulty function: habits_scribble '
}

@test "--gdb stops under Valgrind at a finding that is not Valgrind's" {
  full_only
  debugged valgrind continue forget
  contains "$output" ta_stub_returns
}

@test "--gdb selects the frame of a faulty function of C++" {
  full_only
  cat >stubs.cpp <<'END'
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <string>
namespace {
__attribute__((noinline)) value wrap(const std::string &text) {
  const value box = caml_alloc_tuple(1);
  const value copy = caml_copy_string(text.c_str());
  Field(box, 0) = copy;
  return box;
}
}
extern "C" value greet(value) { return wrap("hello"); }
END
  echo 'external greet : unit -> string ref = "greet" let () = print_string !(greet ())' >main.ml
  c++ -g -O2 -fPIC -I "$("$OCAMLOPT" -where)" -c stubs.cpp
  link_here stubs.o main.ml -cclib -lstdc++
  check no-valgrind --gdb --stress ./a.out <<<frame
  exited 99
  contains "${output#*'(gdb) '}" 'Field(box, 0) = copy;'
}

@test "without gdb on PATH, --gdb says what to do" {
  capture env PATH="$PWD" "$TREEALLOC" check --no-valgrind --gdb "$(own_program native habits)"
  exited 125
  contains "$REPORT" "apt install gdb"
}

@test "AddressSanitizer in the stubs raises no false alarm, and its errors are findings" {
  full_only
  cp "$CHECKER"/programs/habits{.ml,_stubs.c} .
  link_here -ccopt -fsanitize=address habits_stubs.c habits.ml
  ASAN_OPTIONS=detect_stack_use_after_return=1 check no-valgrind --stress ./a.out harmless rooted
  clean
  check no-valgrind sh -c './a.out scribble 2>/dev/null; exit 0'
  found memory-error
  blames habits_scribble
  says 'AddressSanitizer: heap-buffer-overflow'
  says '0 bytes (to the right of|after) 12-byte region'
  check valgrind --stress ./a.out stale
  exited 99
  says '^treealloc: warning: Valgrind was not used .*AddressSanitizer.*--no-valgrind'
  says '^faulty function: habits_stale '
}

@test "names of C++ are demangled, and --suppress takes them in each form" {
  full_only
  cat >stubs.cpp <<'END'
#define CAML_NAME_SPACE
#include <caml/alloc.h>
namespace geo {
template <typename Key, typename Item> struct table {
  __attribute__((noinline)) static void fill(Key index, Item item) {
    const value row = caml_alloc_tuple(300);
    Field(row, index) = item;
  }
};
}
extern "C" value fill(value index) {
  geo::table<int, long>::fill(Int_val(index), Val_unit);
  return Val_unit;
}
END
  echo 'external fill : int -> unit = "fill" let () = fill 301; Gc.full_major ()' >main.ml
  c++ -g -fPIC -I "$("$OCAMLOPT" -where)" -c stubs.cpp
  link_here stubs.o main.ml
  whole='geo::table<int, long>::fill(int, long)'
  check no-valgrind --suppress 'geo::other' --json out.json ./a.out
  found overflow
  contains "$REPORT" "faulty function: $whole (stubs.cpp:"
  [[ $(jq -r '.findings[0].function' out.json) == "$whole" ]]
  for name in "$whole" 'geo::table<int, long>::fill' geo::table::fill 'geo::*' '_ZN3geo5table*'; do
    check no-valgrind --suppress "$name" ./a.out
    clean
  done
}
