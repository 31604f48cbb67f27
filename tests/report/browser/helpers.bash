# shellcheck source=../helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

# browse PAGE WIDTH [FLAG...]: opens the page in Chromium, that many pixels wide, and leaves what
# probe.js saw in the file `seen`. The page must be free of errors, and must fit.
browse() {
  local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update "--window-size=1200,900" "${@:3}")
  ((EUID != 0)) || flags+=(--no-sandbox)
  {
    echo "<style>body { width: $2px; }</style><script>"
    cat "$REPORT_TESTS/browser/probe.js"
    echo "</script>"
  } >probe
  sed '/^<title>/r probe' "$1" >probed.html
  timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" --user-data-dir="$PWD/profile" \
    --dump-dom "file://$PWD/probed.html" 2>chromium.log |
    sed -n 's|.*<pre id="probe">\(.*\)</pre>.*|\1|p' >seen
  [[ -s seen ]] || fail "the page did not load:" "$(tail chromium.log)"
  satisfies seen '.troubles == [] and .foreign == 0 and all(.views[]; (.overflows or .broken) | not)'
}

# shows SECTION TEXT [VIEW]: that section had TEXT, in that one of the views that probe.js recorded [0].
shows() {
  contains "$(jq -r ".views[${3:-0}].$1.text" seen)" "$2"
}
