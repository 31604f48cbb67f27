# For tests of `treealloc heap`.
# shellcheck disable=SC2016,SC2034 # Conditions have jq's variables, and json.bash reads these.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/command.bash
source "$TOP/tests/lib/command.bash"
# shellcheck source=../lib/json.bash
source "$TOP/tests/lib/json.bash"

JQ_DEFINITIONS+='def about($value; $share): near($value; $value * $share);
  def root($text): first(.roots[] | select(.name | contains($text))) // null;
  def site($name): [.sites[] | select(.function == $name) | .live_bytes + .off_heap_bytes] | add;'

setup() {
  [[ $(uname -m) == x86_64 ]] || skip "treealloc heap is for x86-64"
  cd "$BATS_TEST_TMPDIR" || return
  export TMPDIR=$BATS_TEST_TMPDIR/tmp
  mkdir "$TMPDIR"
}

teardown() {
  [[ -n ${SERVER-} ]] || return 0
  kill "$SERVER" 2>/dev/null || true
  wait "$SERVER" 2>/dev/null || true
}

# leaky MODE [VARIANT [NAME]]: builds programs/NAME.ml [leaks] with -g, and prints its path.
leaky() {
  OCAMLPARAM=_,g=1 program "$1" "${2:-stock}" "$TOP/tests/heap/programs/${3:-leaks}.ml"
}

# watch ARG...: runs `treealloc heap -- ARG...`, into the files `report`, `own` and `screen`.
watch() {
  timeout "${TREEALLOC_TEST_TIMEOUT:-120}" "$TREEALLOC" heap --json report -- "$@" >own 2>screen
}

# reports CONDITION...: as `satisfies`, for the report, with what the program printed as $own. The
# conditions that every report must meet are added.
reports() {
  local JQ_FLAGS=(--argjson own "$(grep '^{' own || echo null)")
  satisfies report "$@" '.format_version == 1' '([.rss[]] | add) == .rss_bytes' \
    'all(.notes[]; contains("did not finish") | not)' \
    '[.roots[].retained_bytes] | . == (sort | reverse)' \
    '[.sites[] | .live_bytes + .off_heap_bytes] | . == (sort | reverse)' \
    '([.roots[].retained_bytes] | add) <= .live_bytes + .off_heap_bytes'
}

# start ARG...: starts `treealloc heap -- ARG...`, whose pid becomes $SERVER, and waits for a line
# from it. Its input is the descriptor $REQUESTS, and its output $REPLIES.
start() {
  mkfifo requests replies
  "$TREEALLOC" heap --json final -- "$@" <requests >replies 2>final-screen 3>&- &
  SERVER=$!
  exec {REQUESTS}>requests {REPLIES}<replies
  read -r -t 120 -u "$REPLIES" && echo "$REPLY" >own
}

# ask [ARG...]: takes a snapshot of that program, into `report` and `screen`.
ask() {
  timeout "${TREEALLOC_TEST_TIMEOUT:-120}" "$TREEALLOC" heap --json report --pid "$SERVER" "$@" 2>screen
}

# line_of TEXT: the number of the first line of leaks.ml that has TEXT.
line_of() {
  grep -nF -m 1 "$1" "$TOP/tests/heap/programs/leaks.ml" | cut -d : -f 1
}

# blames_table: the last report was right about the scene `table`.
blames_table() {
  reports '.roots[0].name | endswith("Leaks.Registry.handlers")' \
    '.roots[0].retained_bytes | about($own.bytes; 0.01)' '.live_bytes | about($own.bytes; 0.05)' \
    '.sites[0] | .function == "Leaks.open_session" and .caller == "Leaks.table"' \
    'site("Leaks.open_session") | about($own.bytes; 0.15)' '(site("Leaks.churn") // 0) < 100000'
}
