#!/usr/bin/env bats
# The page of `treealloc tune`, in a browser.

load helpers

@test "tune's page: a first run that fails gets one, which says so" {
  run -3 "$TREEALLOC" tune --html page -- sh -c 'exit 3'
  browse page 800
  satisfies seen '.views[0].text | contains("Run 1 exited with status 3.")'
}

@test "tune's page: names stay text, and the line passes through an unbeaten baseline" {
  "$TREEALLOC" tune --budget 0.001 --html page -- "$(example healthy)" nothing \
    '</script><img src=x>' 2>screen
  browse page 1100
  shows best "as it is"
  satisfies seen '.views[0].text | contains("</script><img src=x>")'

  # Two settings that each cost something, and then one that costs nothing.
  for verdict in worse same; do
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' page |
      jq -c --arg verdict "$verdict" '.command = ["x"] | .best = [
        .baseline + {prefix: "a", time: "better", memory: $verdict, peak_rss_bytes: 1e8},
        .baseline + {prefix: "b", time: "worse", memory: "better", peak_rss_bytes: 1e6}]' >data
    sed '/^<script type="application.json" id="data">/{s|>.*|>|;r data
      a</script>
      }' page >changed
    browse changed 1100
    satisfies seen ".views[0].plot.marks.best == {worse: 3, same: 2}.$verdict"
  done
}
