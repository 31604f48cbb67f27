# shellcheck source=../e2e/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/helpers.bash"

REPORT_TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TREEALLOC=$TREEALLOC_BUILD/bin/treealloc

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# present FORM FILTER: prints as FORM the report that the jq FILTER makes with sample.jq.
present() {
  jq -n -L "$REPORT_TESTS" "include \"sample\"; $2" >sample.json &&
    "$TREEALLOC_BUILD/tests/present" "$1" <sample.json
}

# example NAME [MODE]: prints the path of programs/NAME.ml, built for the installed runtime.
example() {
  program "${2:-native}" stock "$REPORT_TESTS/programs/$1.ml"
}

# timed COMMAND...: runs it under `treealloc time`, into the files report.json and screen.
timed() {
  "$TREEALLOC" time --json report.json -- "$@" >stdout 2>screen || fail "$(<screen)"
}

# satisfies FILE FILTER: the jq FILTER is true of the file.
satisfies() {
  jq -e -L "$REPORT_TESTS" "include \"sample\"; include \"trace\"; $2" "$1" >/dev/null ||
    fail "not true: $2" "$(jq -c 'del(.timelines?, .programs?, .heap_map?)' "$1" | cut -c -4000)"
}

lacks() {
  [[ $1 != *"$2"* ]] || fail "did not expect '$2' in:" "$1"
}

# fits_screen TEXT: 40 lines of 80 columns, and no control character.
fits_screen() {
  holds "$(wc -l <<<"$1") <= 40"
  holds "$(LC_ALL=C.UTF-8 wc -L <<<"$1") <= 80"
  ! LC_ALL=C.UTF-8 grep -nP '[\p{Cc}\p{Cf}]' <<<"$1" || fail "control characters"
}
