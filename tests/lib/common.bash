# What every test loads: the build under test, and the four files that nearly all tests use.
# The other files of this folder are loaded by the helpers.bash of the folders that need them.
#
# `make test` sets the environment (TEST_ENV in tests/tests.mk). Two more variables are optional:
#   TREEALLOC_VARIANT       the runtime variant under test [_tree]
#   TREEALLOC_TEST_TIMEOUT  the seconds after which a program counts as hung [120]

# shellcheck disable=SC2034 # The tests read these variables.
: "${TREEALLOC_BUILD:?is not set: run these tests with make test}"
: "${TREEALLOC_ALLOC:?}" "${OCAMLOPT:?}" "${OCAMLC:?}" "${CC:?}"
unset OCAMLRUNPARAM CAMLRUNPARAM OCAMLPARAM TREEALLOC_OPTIONS
bats_require_minimum_version 1.5.0

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd) # the top of the source tree
E2E=$TOP/tests/e2e
TREEALLOC=$TREEALLOC_BUILD/bin/treealloc
VARIANT=${TREEALLOC_VARIANT:-_tree}

# shellcheck source=assertions.bash
source "$TOP/tests/lib/assertions.bash"
# shellcheck source=capabilities.bash
source "$TOP/tests/lib/capabilities.bash"
# shellcheck source=programs.bash
source "$TOP/tests/lib/programs.bash"
# shellcheck source=runs.bash
source "$TOP/tests/lib/runs.bash"
