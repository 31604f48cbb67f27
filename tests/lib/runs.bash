# Runs a program on the installed runtime and on ours, and compares the two runs. Test programs print
# on stdout only what does not depend on the allocator. MODE and VARIANT are as in programs.bash.

# A test may set these three.
LAUNCHER=()         # the command that runs each program
OPTIONS=            # TREEALLOC_OPTIONS besides stats=1
MIN_ALLOCATIONS=500 # the fewest allocations that prove that our allocator was in use

# launch LABEL COMMAND...: runs COMMAND through LAUNCHER, into LABEL.out and LABEL.err of the
# test's folder. It must succeed.
launch() {
  local log=$BATS_TEST_TMPDIR/$1
  shift
  timeout "${TREEALLOC_TEST_TIMEOUT:-120}" "${LAUNCHER[@]}" "$@" >"$log.out" 2>"$log.err" ||
    fail "exit status $? from: ${LAUNCHER[*]} $*" "$(tail -n 30 "$log.out" "$log.err")"
}

# figure LABEL KEY: prints N from KEY=N on that run's stderr.
figure() {
  grep -oP "(^| )$2=\K[0-9]+" "$BATS_TEST_TMPDIR/$1.err" ||
    fail "no $2 in:" "$(<"$BATS_TEST_TMPDIR/$1.err")"
}

# run_stock COMMAND...: the reference run, labelled `stock`.
run_stock() {
  TREEALLOC_OPTIONS=stats=1 launch stock "$@"
  [[ -s $BATS_TEST_TMPDIR/stock.out ]] || fail "the reference printed nothing"
  ! grep '^treealloc:' "$BATS_TEST_TMPDIR/stock.err" || fail "the reference is not stock"
}

# run_ours COMMAND...: the run labelled `ours`, which the configured allocator must have served.
run_ours() {
  TREEALLOC_OPTIONS=stats=1${OPTIONS:+,$OPTIONS} launch ours "$@"
  local summary
  local shape="^treealloc: allocator=$TREEALLOC_ALLOC allocations=([0-9]+)( [a-z_]+=[!-~]+)*$"
  summary=$(grep '^treealloc:' "$BATS_TEST_TMPDIR/ours.err") || true
  [[ $summary =~ $shape ]] || fail "expected one summary from $TREEALLOC_ALLOC, got: $summary"
  holds "${BASH_REMATCH[1]} >= $MIN_ALLOCATIONS"
}

same_output() {
  diff -u "$BATS_TEST_TMPDIR/stock.out" "$BATS_TEST_TMPDIR/ours.out"
}

# printed LINE: our run's stdout has that line.
printed() {
  grep -qxF "$1" "$BATS_TEST_TMPDIR/ours.out" ||
    fail "expected '$1' in:" "$(<"$BATS_TEST_TMPDIR/ours.out")"
}

# same_as_stock MODE VARIANT NAME [ARG...]
same_as_stock() {
  local stock ours
  stock=$(program "$1" stock "$3")
  ours=$(program "$1" "$2" "$3")
  run_stock "$stock" "${@:4}"
  run_ours "$ours" "${@:4}"
  same_output
}

# same_on_both_backends VARIANT NAME [ARG...]
same_on_both_backends() {
  same_as_stock native "$@"
  same_as_stock custom "$@"
}

# with_launcher COMMAND...: later programs of this test run through COMMAND.
with_launcher() {
  LAUNCHER=("$@")
}

# with_address_limit KIB: later programs of this test run under `ulimit -v KIB`.
with_address_limit() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  with_launcher bash -c 'ulimit -v "$0" && exec "$@"' "$1"
}
