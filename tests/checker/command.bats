#!/usr/bin/env bats
# The treealloc command: its messages, its statuses, and how it stands in for the program.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export TMPDIR=$BATS_TEST_TMPDIR/temporary
  mkdir "$TMPDIR"
}

# No ending may leave the command's folder behind.
teardown() {
  ! compgen -G "$TMPDIR/treealloc.*"
}

# refuses STATUS MESSAGE ARG...
refuses() {
  capture "$TREEALLOC" "${@:3}"
  exited "$1"
  [[ $REPORT == "treealloc: "* && -z $output ]] || refute "expected only a message"
  contains "$REPORT" "$2"
}

# install_in FOLDER: a copy of the command, beside the libraries.
install_in() {
  mkdir -p "$1/bin"
  cp "$TREEALLOC" "$1/bin"
  ln -s "$TREEALLOC_BUILD/lib" "$1/lib"
}

# hello COMPILER FLAG...: builds ./hello.
hello() {
  echo 'let () = print_endline "hello"' >hello.ml
  "$@" hello.ml -o hello
}

# eventually COMMAND...: it succeeds within 30 seconds.
eventually() {
  local try
  for ((try = 0; try < 600; try++)); do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "never true: $*"
}

has_ended() {
  ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

@test "--version and --help" {
  capture "$TREEALLOC" --version
  clean
  [[ $output =~ ^treealloc\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
  for name in check flags; do
    capture "$TREEALLOC" --help
    clean
    contains "$output" "  $name "
    capture "$TREEALLOC" "$name" --help
    clean
    contains "$output" "Usage: treealloc $name "
  done
}

@test "bad usage is named, with status 125" {
  refuses 125 "no command"
  refuses 125 "unknown command 'chekc'" chekc
  refuses 125 "unknown option '--verbose'" --verbose
  refuses 125 "unknown option '--fast'" check --fast true
  refuses 125 "no program" check --stress --
  refuses 125 "--seed needs a value" check --seed
  refuses 125 "unexpected argument 'extra'" flags extra
  for seed in "" x -1 1x 18446744073709551616; do
    refuses 125 "not '$seed'" check --seed "$seed" true
  done
  for glob in "" a,b a:b "a b"; do
    refuses 125 "not '$glob'" check --suppress "$glob" true
  done
}

@test "a failed write is a failure" {
  status=0
  "$TREEALLOC" flags >/dev/full || status=$?
  holds "$status == 125"
}

@test "flags says when a build has no allocator to link" {
  mkdir -p old/{bin,lib}
  cp "$TREEALLOC" old/bin
  cp "$TREEALLOC_BUILD/lib/libasmrun_tree_check.a" old/lib
  echo _tree_check >old/lib/variants
  TREEALLOC=old/bin/treealloc refuses 125 "OCaml 5" flags
}

@test "flags names the libraries beside the command's real place" {
  install_in real
  ln -s real/bin/treealloc link
  [[ $(./link flags | xargs) == "-I $(pwd -P)/real/lib -runtime-variant _tree" ]]
  [[ $(./link flags --check --dune) == "(-I \"$(pwd -P)/real/lib\" -runtime-variant _tree_check)" ]]
  rm real/lib
  TREEALLOC=./link refuses 125 "real/lib/libasmrun_tree.a" flags
}

@test "flags quotes an awkward path for make and for dune" {
  install_in "it's \"a\" %{place}"
  ln -s it*/bin/treealloc link
  contains "$(./link flags --check --dune)" "/it's \\\"a\\\" \\%{place}/lib\" "
  # shellcheck disable=SC2016 # make expands these
  printf 'hello: ; "$$OCAMLOPT" $(shell ./link flags --check) hello.ml -o $@\n' >Makefile
  echo 'let () = print_endline "hello"' >hello.ml
  env -u MAKEFLAGS make
  check no-valgrind ./hello
  clean
}

@test "a missing program gives 127, and one that cannot be run 126" {
  refuses 127 "'./absent'" check ./absent
  refuses 127 "'absent-from-path'" check absent-from-path
  echo text >plain
  refuses 126 "Permission denied" check ./plain
  refuses 126 "Permission denied" check "$PWD"
  PATH=$PWD:$PATH refuses 126 "Permission denied" check plain
  printf 'no text\0' >plain
  chmod +x plain
  refuses 126 "Exec format error" check --force --no-valgrind ./plain
}

# checks_nothing ADVICE PROGRAM [ARG...]
checks_nothing() {
  check valgrind "${@:2}"
  exited 125
  says '^treealloc: nothing was checked'
  contains "$REPORT" "$1"
}

@test "a run in which no program has the checking runtime fails, with advice" {
  hello "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant _tree
  checks_nothing "treealloc flags --check" ./hello
  checks_nothing "treealloc flags --check" --force ./hello
  checks_nothing "not linked with _tree_check" "$TREEALLOC" --version
  checks_nothing "ended with status 1" false
  printf '#!/bin/sh\n./hello\n' >script
  chmod +x script
  checks_nothing "is a script" ./script
}

@test "a static program is checked without Valgrind, and refused with it" {
  hello "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -ccopt -static
  refuses 125 --no-valgrind check ./hello
  check no-valgrind --stress ./hello
  clean
  [[ $output == hello ]]
}

@test "the advice for stock bytecode works" {
  hello "$OCAMLC"
  checks_nothing ocamlrun_tree_check ./hello
  eval "check no-valgrind ${REPORT##*run: treealloc check }"
  clean
  [[ $output == hello ]]
}

@test "bytecode is judged by the interpreter in its header" {
  hello "$OCAMLC" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT"
  check no-valgrind ./hello
  clean
  [[ $output == hello ]]
}

@test "Valgrind follows a header that goes through the shell" {
  mkdir "it's here"
  cp "$TREEALLOC_BUILD/bin/ocamlrun_tree_check" "it's here/ocamlrun_far"
  echo 'let () = print_endline (Sys.getenv "LD_PRELOAD")' >preload.ml
  if can camlheader || can launch-info; then
    "$CHECKER/../../integration/build/make-header" "$PWD/it's here/ocamlrun_far" >camlheader_far
    printf 'sh\n%s\0\n' "$PWD/it's here" >runtime-launch-info
    "$OCAMLC" -I . -runtime-variant _far preload.ml -o preload
  else
    "$OCAMLC" -use-runtime "$PWD/it's here/ocamlrun_far" preload.ml -o preload
  fi
  check valgrind ./preload
  clean
  contains "$output" vgpreload_memcheck
  rm -r "it's here"
  refuses 127 "the interpreter of './preload'" check ./preload
}

@test "a host that loads OCaml as a shared object is checked, and under Valgrind with --force" {
  library=$(own_program native-shared conduct)
  check valgrind "$(tool host)" caml_startup "$library" fault
  exited 99
  says '^treealloc: warning: Valgrind was not used .*--force'
  says '^treealloc: overflow: '
  check no-valgrind --force "$(tool host)" caml_startup "$library" fault
  found overflow
  full_only
  check valgrind --force "$(tool host)" caml_startup "$library" misread
  found overflow
}

@test "without Valgrind on PATH, the message says what to do" {
  capture env PATH="$PWD" "$TREEALLOC" check "$(own_program native conduct)" exit 0
  exited 125
  contains "$REPORT" "apt install valgrind"
  contains "$REPORT" --no-valgrind
}

@test "a Valgrind that cannot start is treealloc's failure" {
  VALGRIND_OPTS=--no-such-option check valgrind "$(own_program native conduct)" exit 0
  exited 125
  contains "$REPORT" --no-such-option
  contains "$REPORT" "Valgrind itself failed"
}

@test "the log of a Valgrind that gives up is shown" {
  mkdir mock
  cat >mock/valgrind <<'END'
#!/bin/sh
echo "valgrind: the 'impossible' happened" >"$TREEALLOC_CHECK_DIR/valgrind.$$"
exit 1
END
  chmod +x mock/valgrind
  PATH=$PWD/mock:$PATH check valgrind "$(own_program native conduct)" exit 0
  exited 125
  contains "$REPORT" "the 'impossible' happened"
  [[ $REPORT != *-gdwarf-4* ]]
  sed -i "s/the 'impossible' happened/debuginfo reader: ensure_valid failed/" mock/valgrind
  PATH=$PWD/mock:$PATH check valgrind "$(own_program native conduct)" exit 0
  contains "$REPORT" -gdwarf-4
}

@test "the program keeps its arguments and streams, and is searched on PATH" {
  path=$(own_program native conduct)
  for tool in valgrind no-valgrind; do
    PATH=${path%/*}:$PATH check "$tool" "${path##*/}" echo --stress "a b" "" -- <<<input
    exited 0
    [[ $output == "input|--stress|a b||--" && $REPORT == "to stderr" ]]
  done
}

@test "the program keeps its exit status and its fatal signal" {
  path=$(own_program native conduct)
  ulimit -c 0
  cat >ending.ml <<'END'
let () =
  let command = Array.sub Sys.argv 1 (Array.length Sys.argv - 1) in
  let child = Unix.(create_process command.(0) command stdin stdout stderr) in
  exit (if snd (Unix.waitpid [] child) = WSIGNALED Sys.sigabrt then 0 else 1)
END
  "$OCAMLC" unix.cma ending.ml -o aborts
  check no-valgrind "$path" exit 7
  exited 7
  check valgrind "$path" exit 1
  exited 1
  ./aborts "$TREEALLOC" check --no-valgrind "$path" abort
  ./aborts "$TREEALLOC" check "$path" abort
}

@test "termination signals reach the program" {
  path=$(own_program native conduct)
  for pair in TERM:41 HUP:42; do
    "$TREEALLOC" check --no-valgrind "$path" wait "$pair" 3>&- &
    eventually test -s "$pair"
    kill -s "${pair%:*}" $!
    status=0
    wait $! || status=$?
    holds "$status == ${pair#*:}"
  done
}

@test "the program does not outlive a killed command" {
  path=$(own_program native conduct)
  TMPDIR=$PWD "$TREEALLOC" check --no-valgrind "$path" wait ready 3>&- &
  eventually test -s ready
  kill -s KILL $!
  eventually has_ended "$(<ready)"
}

@test "options go after the user's own TREEALLOC_OPTIONS" {
  TREEALLOC_OPTIONS=seed=1 check no-valgrind --stress --seed=5 --suppress 'a*' --suppress b \
    "$(own_program native conduct)" getenv TREEALLOC_OPTIONS
  clean
  [[ $output == "seed=1,stress=1,seed=5,suppress=a*,suppress=b" ]]
}

@test "a finding in a forked child gives 99, though the parent succeeds" {
  for tool in valgrind no-valgrind; do
    check "$tool" "$(own_program native conduct)" child
    found overflow
    [[ $output == "parent done" ]]
  done
}

@test "an error that the program did not live to report is shown" {
  check valgrind "$(own_program native conduct)" vanish
  exited 99
  says '^treealloc: memory-error: '
  says 'Invalid read of size 8'
  contains "$REPORT" conduct_misread_and_vanish
}

# check_when_full ARG...: captures `treealloc check` with no room for a byte in TMPDIR.
check_when_full() {
  unshare -rm mount -t tmpfs none "$TMPDIR" 2>/dev/null || skip "this user may not make namespaces here"
  # shellcheck disable=SC2016 # The inner shell expands these.
  capture unshare -rm sh -c 'mount -t tmpfs -o size=8k none "$TMPDIR" &&
    head -c 8192 /dev/zero >"$TMPDIR/filler" && exec "$@"' sh "$TREEALLOC" check "$@"
}

@test "a full temporary folder lets no fault pass" {
  path=$(own_program native conduct)
  check_when_full "$path" misread
  exited 99
  says '^treealloc: memory-error: '
  says '^treealloc: lost-report: '
  says '^treealloc: warning: the check was not complete'
  contains "$REPORT" "set TMPDIR"
  check_when_full "$path" vanish
  exited 125
  says '^treealloc: findings may have been lost'
  check_when_full --no-valgrind "$path" exit 0
  clean
}

@test "a process's error survives a later process with the same pid" {
  unshare -rpf true 2>/dev/null || skip "this user may not make namespaces here"
  capture unshare -r "$TREEALLOC" check "$(own_program native conduct)" namesakes
  exited 99
  says '^treealloc: memory-error: process 1 ended'
}

@test "the temporary folder may have any name, but must exist" {
  path=$(own_program native conduct)
  mkdir "100%p sure"
  TMPDIR="100%p sure" check valgrind "$path" misread
  found overflow
  rmdir "100%p sure"
  TMPDIR=$PWD/absent refuses 125 "set TMPDIR" check "$path" exit 0
}
