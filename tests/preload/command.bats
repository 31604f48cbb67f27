#!/usr/bin/env bats
# From outside, `treealloc run` behaves as its program does.
# shellcheck disable=SC2016,SC2154 # The inner shells expand these, and bats sets stderr.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

@test "run: the program keeps its streams, arguments and exit status" {
  run -7 --separate-stderr "$TREEALLOC" run sh -c 'cat; echo "$1" >&2; exit 7' - --help <<<input
  [[ $output == input && ${stderr%%$'\n'*} == --help ]]
}

@test "run: the program keeps its fatal signal, and no folder is left" {
  mkdir scratch
  TMPDIR=$PWD/scratch run -0 --separate-stderr perl -e 'system @ARGV; print $? & 127' \
    "$TREEALLOC" run sh -c 'kill -USR1 $$'
  [[ $output == "$(kill -l USR1)" ]]
  nothing_left_in scratch
}

@test "run: its own failures are like env's" {
  run -127 "$TREEALLOC" run -- ./missing
  touch plain
  run -126 "$TREEALLOC" run -- ./plain
  run -125 "$TREEALLOC" run
  contains "$output" "no program given"
  run -125 "$TREEALLOC" run --fast true
  contains "$output" "unknown option '--fast'"
  install_at prefix
  rm prefix/lib/treealloc/preload.so
  run -125 prefix/bin/treealloc run true
  contains "$output" "preload.so"
}

@test "a name cannot control the terminal" {
  name=$'./a\nb\e[2J\xff\xc3\xa9'
  echo '#!/bin/sh' >"$name"
  chmod +x "$name"
  run --separate-stderr "$TREEALLOC" run "$name"
  says $'a\\x0ab\\x1b[2J\\xff\xc3\xa9'
  run -127 "$TREEALLOC" run $'\e[2J\xe2\x80\xae' # the second reverses what follows
  contains "$output" "'\x1b[2J\xe2\x80\xae'"
  cp "$(type -P true)" $'\e[2J'
  run -125 "$TREEALLOC" check $'./\e[2J'
  contains "$output" "'./\x1b[2J' was not linked"
  run -125 "$TREEALLOC" tune --repeat $'\e[2J' true
  contains "$output" "'\x1b[2J'"
}

@test "a script with no #! line goes to the shell, as it does under env" {
  echo 'echo "$1"; exit 7' >'a script'
  chmod +x 'a script'
  for command in run time; do
    run -7 --separate-stderr "$TREEALLOC" "$command" './a script' 'a word'
    [[ $output == 'a word' ]]
  done
  run -125 "$TREEALLOC" check './a script'
  contains "$output" "is a script"
  printf '\177ELF\0' >foreign
  chmod +x foreign
  run -126 "$TREEALLOC" run ./foreign
}

@test "a slip in the command line gets its cure" {
  cp "$(type -P true)" only-here
  while IFS='|' read -r expected cure line; do
    eval "words=($line)"
    run "-$expected" "$TREEALLOC" "${words[@]}"
    contains "$output" "$cure"
  done <<'END'
127|write ./ before it|time only-here
127|set variables before|time OCAMLRUNPARAM=s=1M ./only-here
127|a word of its own|run './only-here input'
125|write --json|time -json file true
125|write --html|time -html file true
125|--wall takes no value|tune --wall=1 true
125|--budget needs a value|tune --budget --wall true
END
}
