#!/usr/bin/env bats
# The commands of docs/ci.md, as the manual has them, on project/ with real dune and Alcotest.

load helpers

setup() {
  uses alcotest
  mkdir -p "$BATS_TEST_TMPDIR/checkout/.git"
  cp -R "$BINDINGS/project" "$BATS_TEST_TMPDIR/checkout/words"
  cd "$BATS_TEST_TMPDIR/checkout/words" || return
  unset OCAMLPARAM
  export PATH=${TREEALLOC%/*}:$PATH XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
}

# line_of TEXT
line_of() {
  grep -nF "$1" src/words_stubs.c | cut -d: -f1
}

@test "the recipe passes a correct project, which is not checked without it" {
  check valgrind -- dune test
  exited 125
  contains "$REPORT" OCAMLPARAM
  # shellcheck disable=SC2016 # These are Markdown's backticks.
  recipe=$(sed -n '/^```sh$/,/^```$/{/```/!p}' "$TOP/docs/ci.md")
  capture sh -ec "$recipe"
  exited 0
  lacks "$REPORT" treealloc:
  (($(grep -c 'Test Successful' <<<"$output$REPORT") == 2)) || refute "expected both tests to run"
}

@test "the job marks each faulty line once, though Alcotest takes the streams, and replays" {
  sed -i 's/CAMLlocal3(\(.*\));/value \1;/; s/i < length;/i < length + 2;/' src/words_stubs.c
  step=$(sed -n '/name: Check the stubs/,/- if:/s/^          //p' "$TOP/docs/ci.md")
  capture bash -ec "$step"
  exited 99
  says '^faulty function: words_halves '
  says '^faulty function: words_checksum '
  marks=$(jq -r '.runs[0].results[].locations[0].physicalLocation |
    "\(.artifactLocation.uri):\(.region.startLine)"' stubs.sarif | sort | xargs)
  stubs=words/src/words_stubs.c
  [[ $marks == "$stubs:$(line_of 'Bytes_val(left)') $stubs:$(line_of 'sum +=')" ]] ||
    fail "wrong lines: $marks"
  capture sh -c "$(sed -n 's/^replay: //p' <<<"$REPORT" | head -n 1)"
  exited 99
  says '^faulty function: words_halves '
}
