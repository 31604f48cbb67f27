# For tests that run a stock program under the command.

# shellcheck source=../e2e/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/helpers.bash"
bats_require_minimum_version 1.5.0

# shellcheck disable=SC2034 # For the test files.
OWN=$E2E/../preload/programs
# shellcheck disable=SC2034 # For the test files.
RELEASE=$("$OCAMLOPT" -version | cut -d . -f 1,2)

# same_under_run MODE NAME [ARG...]: one stock binary prints the same alone and under `run`.
same_under_run() {
  local binary
  binary=$(program "$1" stock "$2")
  run_stock "$binary" "${@:3}"
  run_ours "$TREEALLOC" run -- "$binary" "${@:3}"
  same_output
}

# says TEXT: the last `run --separate-stderr` succeeded, with one line of ours that has TEXT.
# shellcheck disable=SC2154 # bats sets these.
says() {
  holds "$status == 0"
  [[ $stderr == "treealloc: "* && $stderr != *$'\n'* ]] || fail "not one line:" "$stderr"
  contains "$stderr" "$1"
}

# build_c NAME [FLAG...]: builds the C program on stdin into the test's folder.
build_c() {
  compile_c -xc - -o "$BATS_TEST_TMPDIR/$1" "${@:2}"
}

# install_at FOLDER: a copy of the command and what it preloads.
install_at() {
  mkdir -p "$1/bin" "$1/lib"
  cp "$TREEALLOC" "$1/bin"
  cp -R "$TREEALLOC_BUILD/lib/treealloc" "$1/lib"
}
