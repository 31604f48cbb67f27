#!/usr/bin/env bats
# `treealloc heap --pid`.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load helpers

@test "heap --pid: a server that waits for input goes on, and two snapshots show what grew" {
  start "$(leaky native)" server
  ask
  reports '.moment == "request" and .growth == null' '.roots[0].name == "Leaks.Registry.first"'
  echo 3000 >&"$REQUESTS"
  read -r -t 120 -u "$REPLIES"
  SERVER=$(jq .pid report) ask
  reports '.roots[0].name == "Leaks.Registry.first"' \
    '.growth.roots[0] | .name == "Leaks.Registry.handlers" and (.grown_bytes | about(2640000; 0.02))' \
    '.growth.sites[0].function == "Leaks.open_session"' '.growth.live_bytes | about(2640000; 0.02)'
  contains "$(<screen)" "kept by Leaks.Registry.handlers"
  is_documented report heap.md
  exec {REQUESTS}>&-
  wait "$SERVER"
  satisfies final '.exit_status == 0 and .live_bytes > 6000000'
}

@test "heap --pid: a program that is busy" {
  start "$(leaky native)" busy
  ask
  blames_table
  kill "$SERVER"
  wait "$SERVER" || holds "$? == 143"
  satisfies final '.signal == 15 and .roots[0].name == "Leaks.Registry.handlers"'
}

@test "heap --pid: a domain that is blocked, with its local storage" {
  ocaml5_only
  start "$(leaky native stock parallel_leaks)" waiting_domain
  ask
  reports 'root("the frame of Parallel_leaks.serve_in_domain").retained_bytes | about(3200000; 0.01)' \
    'root("Domain.DLS").retained_bytes | about(1600000; 0.02)'
}

@test "heap --pid: for any other process, it says how to start it" {
  mkfifo replies
  "$(leaky native)" busy >replies 3>&- &
  SERVER=$!
  read -r -t 120 <replies
  run -125 ask
  contains "$(<screen)" "treealloc heap -- $(leaky native) busy"
  kill "$SERVER"
  wait "$SERVER" || true
  run -125 ask
  contains "$(<screen)" "no program is running as process $SERVER"
  [[ ! -e report ]]
}
