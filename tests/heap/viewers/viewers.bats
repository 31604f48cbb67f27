#!/usr/bin/env bats
# The page of `treealloc heap` in a browser, and its profile in pprof.
# shellcheck disable=SC2016 # Conditions have jq's variables.

load ../../report/browser/helpers
load ../helpers

@test "heap's page: the roots, the course and the flames, wide and narrow; names stay text" {
  cp "$(leaky native)" '<img src=x>'
  "$TREEALLOC" heap --html page -- './<img src=x>' table >own 2>screen
  for width in 1100 360; do
    browse page $width
    shows roots "Leaks.Registry.handlers keeps 8.3"
    shows roots "array of 100"
    shows sites "Leaks.open_session"
    shows rss "unexplained"
    satisfies seen '.views[0].text | contains("<img src=x>")' \
      '.views[0].timeline | .marks["Leaks.open_session"] > 1 and (.tips[0] | contains("Live data"))' \
      '.views[0].flames | (.tips[0] | startswith("all live data|")) and (.text | contains("Leaks.open_session"))'
  done
}

@test "heap's page: a click gives a flame the whole width" {
  "$TREEALLOC" heap --html page -- "$(leaky native)" parts >own 2>screen
  browse page 1100
  shows flames "Leaks.make_entries"
  sed 's|^</body>|<script>queueMicrotask(() => select("[data-name$=make_message]").dispatchEvent(new Event("click")))</script>&|' \
    page >clicked
  browse clicked 1100
  shows flames "Stdlib.Bytes.make"
  satisfies seen '.views[0].flames.text | contains("Leaks.make_entries") | not'
}

@test "heap's page: what grew, and a run with no snapshot" {
  start "$(leaky native)" server
  ask
  echo 3000 >&"$REQUESTS"
  read -r -t 120 -u "$REPLIES"
  ask --html page
  browse page 1100
  shows growth "Leaks.Registry.handlers +2.5"
  "$TREEALLOC" heap --html page -- true 2>screen
  browse page 1100
  satisfies seen '.views[0].text | contains("not an OCaml program")'
}

# cumulative FUNCTION [FLAG...]: the bytes that pprof puts down to a function and its callees.
cumulative() {
  go tool pprof -top -unit=B "${@:2}" profile | awk -v name="$1" '$6 == name { print $4 + 0 }'
}

@test "heap's profile: pprof finds the report's figures, lines and roots in it" {
  "$TREEALLOC" heap --json report --pprof profile -- "$(leaky native)" off_heap >own 2>screen
  reports "site(\"Leaks.make_matrix\") == $(cumulative Leaks.make_matrix)" \
    "2000000 == $(cumulative Leaks.open_codec -sample_index=off_heap_space -tagfocus=Leaks.owners)"
  contains "$(go tool pprof -top -lines profile)" "leaks.ml:$(line_of 'own_declared 100_000')"
  contains "$(go tool pprof -tags profile)" "Leaks.owners"
}
