# For tests that run a program built on the installed runtime under `treealloc run`.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/command.bash
source "$TOP/tests/lib/command.bash"

# shellcheck disable=SC2034 # For the test files.
OWN=$TOP/tests/preload/programs

# same_under_run MODE NAME [ARG...]: one stock binary prints the same alone and under `run`.
same_under_run() {
  local binary
  binary=$(program "$1" stock "$2")
  run_stock "$binary" "${@:3}"
  run_ours "$TREEALLOC" run -- "$binary" "${@:3}"
  same_output
}
