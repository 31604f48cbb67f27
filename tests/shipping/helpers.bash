# Each test starts in a copy of example/, with the command of $PREFIX on PATH and no other setting.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"

# These tests use the installation that setup_suite.bash makes, not the build under test. It has
# configure's defaults.
if ! can tree; then
  TREEALLOC_ALLOC=stock VARIANT=_tree_check WHICH=(--check)
else
  # shellcheck disable=SC2034 # for the test files
  TREEALLOC_ALLOC=tree VARIANT=_tree WHICH=()
fi
export DUNE_CACHE=disabled
unset OCAMLPATH INSIDE_DUNE

setup() {
  PATH=$PREFIX/bin:$PATH
  cp -R "$BATS_TEST_DIRNAME/example" "$BATS_TEST_TMPDIR/a project"
  cd "$BATS_TEST_TMPDIR/a project" || return
}

# runs_on_ours COMMAND...: COMMAND, a build of the example's main program, runs on our allocator.
runs_on_ours() {
  run_ours "$@"
  printed "11112 numbers begin with 1"
}

# example_works: dune builds and tests the example unchanged. On a release without the tree it must
# still build, and then runs on the runtime's own allocator.
# shellcheck disable=SC2154 # `run` sets output
example_works() {
  run -0 dune build --root . ./main.exe ./main.bc.exe @runtest
  contains "$output" "Text.cut passes"
  can tree || contains "$output" "keeps its own allocator"
  for program in _build/default/main.{exe,bc.exe}; do
    if can tree; then runs_on_ours "$program"; else run_stock "$program"; fi
  done
}
