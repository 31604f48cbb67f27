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
  rmdir scratch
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

@test "run: a name cannot control the terminal" {
  name=$'./a\nb\e[2J\xff\xc3\xa9'
  echo '#!/bin/sh' >"$name"
  chmod +x "$name"
  run --separate-stderr "$TREEALLOC" run "$name"
  says $'a\\x0ab\\x1b[2J\\xff\xc3\xa9'
}
