# Runs commands one after another, and adds up their lines of "N passed, N failed". A command that
# prints no such line counts as one test.

passed=0 failed=0 summary=

# stage COMMAND...
stage() {
  local log start=$SECONDS status ok not_ok
  log=$(mktemp)
  echo "=== $*"
  "$@" 2>&1 | tee "$log" | sed -E 's/^([0-9]+) passed, ([0-9]+) failed/(\1 ok, \2 not ok)/'
  status=${PIPESTATUS[0]}
  read -r ok not_ok < <(awk '/^[0-9]+ passed, [0-9]+ failed/ { ok += $1; not_ok += $3 }
    END { print ok + 0, not_ok + 0 }' "$log")
  rm "$log"
  if ((status == 0 && ok + not_ok == 0)); then ok=1; fi
  if ((status != 0 && not_ok == 0)); then not_ok=1; fi
  passed=$((passed + ok)) failed=$((failed + not_ok))
  printf -v summary '%s%4d ok %3d not ok %4d s  %s\n' "$summary" "$ok" "$not_ok" $((SECONDS - start)) "$*"
}

# finish: prints each stage's counts and the totals, and fails if any test did.
finish() {
  echo "$summary$passed passed, $failed failed"
  ((failed == 0 && passed > 0))
}
