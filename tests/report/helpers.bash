# For tests of how `treealloc time` presents its report: the diagnoses, the screen and the files.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/timing.bash
source "$TOP/tests/lib/timing.bash"

REPORT_TESTS=$TOP/tests/report
JQ_FLAGS=(-L "$REPORT_TESTS")
JQ_DEFINITIONS='include "sample"; include "trace";'

# present FORM FILTER: prints as FORM the report that the jq FILTER makes with sample.jq.
present() {
  jq -n -L "$REPORT_TESTS" "include \"sample\"; $2" >sample.json &&
    "$TREEALLOC_BUILD/tests/present" "$1" <sample.json
}

# example NAME [MODE]: prints the path of programs/NAME.ml, built for the installed runtime.
example() {
  program "${2:-native}" stock "$REPORT_TESTS/programs/$1.ml"
}

# fits_screen TEXT: TEXT has at most 40 lines of 80 columns, and no control character.
fits_screen() {
  holds "$(wc -l <<<"$1") <= 40"
  holds "$(LC_ALL=C.UTF-8 wc -L <<<"$1") <= 80"
  ! LC_ALL=C.UTF-8 grep -nP '[\p{Cc}\p{Cf}]' <<<"$1" || fail "control characters"
}
