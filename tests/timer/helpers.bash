# For tests of the figures of `treealloc time`.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/timing.bash
source "$TOP/tests/lib/timing.bash"
