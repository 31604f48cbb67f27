# Runs the cases of one test on all cores.

# job COMMAND...: one case. It leaves the file `passed` only if COMMAND did not end the subshell.
job() {
  trap - DEBUG ERR # bats traces each command, which is slow
  "$@"
  : >"$BATS_TEST_TMPDIR/passed"
}

# side_by_side FUNCTION ITEM...: calls FUNCTION on each ITEM, one for each core at a time and each
# with a test folder of its own, and shows every failure.
side_by_side() {
  local function=$1 top=$BATS_TEST_TMPDIR cores item running=0 failed=0
  shift
  holds "$# > 0"
  cores=$(nproc)
  for item; do
    if ((running++ >= cores)); then wait -n || true; fi
    mkdir -p "$top/$item"
    BATS_TEST_TMPDIR=$top/$item job "$function" "$item" >"$top/$item/log" 2>&1 3>&- &
  done
  for item in $(jobs -p); do wait "$item" || true; done
  for item; do
    [[ ! -e $top/$item/passed ]] || continue
    printf '=== %s\n%s\n' "$item" "$(<"$top/$item/log")"
    failed=$((failed + 1))
  done
  ((failed == 0)) || fail "$failed of $# failed"
}
