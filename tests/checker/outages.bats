#!/usr/bin/env bats
# When the system refuses something that a check needs, the checker says so once, and goes on.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# warned PATTERN: standard error has one warning, and it matches.
warned() {
  says '^treealloc: warning: '
  says "^treealloc: warning: a check is off: $1"
}

# refusing: builds the C on stdin, which replaces functions of libc, as ./refusing.so.
refusing() {
  build_c refusing.so -D_GNU_SOURCE -shared -fPIC -ldl
}

# Builds ./mdwe, which runs a command that may not have writable code.
build_mdwe() {
  build_c mdwe <<'EOF'
#include <sys/prctl.h>
#include <unistd.h>
int main(int argc, char **argv) {
  enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
  return argc > 1 && prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0L, 0L, 0L) == 0 ? execvp(argv[1], argv + 1) : 1;
}
EOF
  ./mdwe true || skip "this kernel has no PR_SET_MDWE"
}

@test "if code cannot be made writable, one warning covers all [@@noalloc] calls" {
  build_mdwe
  cat >twice.ml <<'EOF'
external blank : bytes -> unit = "blank_line" [@@noalloc]
let () = let line = Bytes.create 1 in blank line; blank line; print_bytes line
EOF
  "$OCAMLOPT" -ccopt -DFIXED -c "$CHECKER/stub-bugs/noalloc_overflow/stubs.c"
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" stubs.o twice.ml
  capture ./mdwe "$TREEALLOC" check --no-valgrind ./a.out
  exited 0
  warned '\[@@noalloc\] externals .* made writable: Permission denied$'
  [[ $output == " " ]]
}

@test "if code cannot be made writable, other faults are found, with no needless warning" {
  build_mdwe
  capture ./mdwe "$TREEALLOC" check --no-valgrind --stress "$(case_program field_eval_order native faulty)"
  found use-after-move
  blames build_status_reply
}

@test "without libgcc_s, a warning says what is lost" {
  refusing <<<'void *dlopen(const char *name, int flags) { return 0; }'
  capture env LD_PRELOAD="$PWD/refusing.so" "$(case_program noalloc_overflow native fixed)"
  exited 0
  warned '.*no stacks, because libgcc_s.so.1 cannot be loaded$'
}

@test "without mincore, a warning says that naked pointers are not found" {
  ! has_naked_pointers || skip "this OCaml allows naked pointers"
  refusing <<'EOF'
#include <errno.h>
int mincore(void *start, unsigned long bytes, unsigned char *pages) { errno = EPERM; return -1; }
EOF
  cat >naked.ml <<'EOF'
external create : unit -> Obj.t = "open_counter"
let () = ignore (create ()); ignore (create ())
EOF
  "$OCAMLC" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -custom \
    "$CHECKER/stub-bugs/naked_result/stubs.c" naked.ml
  capture ./a.out
  found naked-pointer
  capture env LD_PRELOAD="$PWD/refusing.so" ./a.out
  exited 0
  warned 'naked pointers are not found, .* Operation not permitted$'
}

@test "without memory for a compaction's fresh chunk, a warning says so once" {
  ocaml4_only
  cat >compact.ml <<'EOF'
let () =
  (* The compactor is asked to keep more free space than any machine has. *)
  Gc.set { (Gc.get ()) with space_overhead = 1 lsl 50 };
  Gc.compact ();
  Gc.compact ()
EOF
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" compact.ml
  check no-valgrind ./a.out
  exited 0
  warned 'a value that is kept across a compaction'
}

@test "with more externals than thunks, a warning says so once" {
  full_only
  seq 4200 | sed 's/.*/long stub&(long n) { return n; }/' | build_c many.o -c
  seq 4200 | sed 's/.*/external stub& : int -> int = "stub&" let _ = stub& 0/' >many.ml
  "$OCAMLC" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -custom many.o many.ml
  check no-valgrind ./a.out
  exited 0
  warned 'some externals are not checked'
}

@test "without addr2line, a report says why it has no files and lines" {
  local path
  path=$(case_program noalloc_overflow native faulty)
  capture env PATH=/nonexistent "$path"
  found overflow
  says '^faulty function: blank_line '
  says '^note: .*addr2line'
  capture "$path"
  lacks "$REPORT" addr2line
}

# Valgrind 3.24 and later answer like this.
@test "files and lines are found if readlink leaves more bytes in its buffer than it counts" {
  refusing <<'EOF'
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
ssize_t readlink(const char *path, char *buffer, size_t bytes) {
  memset(buffer, 'x', bytes);
  return readlinkat(AT_FDCWD, path, buffer, bytes);
}
EOF
  capture env LD_PRELOAD="$PWD/refusing.so" "$(case_program noalloc_overflow native faulty)"
  found overflow
  blames blank_line
}
