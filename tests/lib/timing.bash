# Runs the programs of tests/timer/programs/ under `treealloc time`, and compares the JSON report with
# the figures that the program itself prints. Each test runs in its own folder, with its own TMPDIR.

# shellcheck disable=SC2016 # Conditions have jq's variables.
# shellcheck source=command.bash
source "$TOP/tests/lib/command.bash"
# shellcheck source=json.bash
source "$TOP/tests/lib/json.bash"
unset "${!OCAML_RUNTIME_EVENTS_@}"

SCENES=$TOP/tests/timer/programs

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir tmp
  export TMPDIR=$BATS_TEST_TMPDIR/tmp
}

# built KIND [NAME]: prints the path of $SCENES/NAME.ml [scenes], built once for the whole run.
# KIND is native, bytecode, tree or debug, all with -g; or plain or plain-bytecode, without.
built() (
  local kind=$1 name=${2:-scenes} compiler=$OCAMLOPT archive=cmxa flags=(-g) inputs
  local folder=$BATS_SUITE_TMPDIR/timer/$kind-$name
  [[ $kind != plain* ]] || flags=()
  case $kind in
  *bytecode) compiler=$OCAMLC archive=cma flags+=(-custom) ;;
  tree) flags+=(-I "$TREEALLOC_BUILD/lib" -runtime-variant _tree) ;;
  debug) flags+=(-runtime-variant d) ;;
  esac
  inputs=(-I +unix "unix.$archive" -I +threads "threads.$archive")
  [[ $name != domains ]] || inputs=(-I +unix "unix.$archive" -I +runtime_events "runtime_events.$archive")
  if [[ ! -e $folder/$name ]]; then
    mkdir -p "$folder" && cd "$folder" && cp "$SCENES/$name"* "$SCENES"/clock* . || exit
    "$compiler" "${flags[@]}" "${inputs[@]}" ./*.c clock.ml "$name.ml" -o "$name" >&2 || exit
  fi
  echo "$folder/$name"
)

# timed COMMAND...: times COMMAND into report.json, with the program's own output in own.json. The
# status must be STATUS [0], and nothing may be left in the temporary folder.
timed() {
  local status=0
  timeout 120 "${LAUNCHER[@]}" "$TREEALLOC" time --json report.json "$@" >own.json 2>screen ||
    status=$?
  ((status == ${STATUS:-0})) || fail "exit status $status" "$(<screen)"
  nothing_left_in tmp
}

# scene KIND ARG...: times scenes.ml, built as KIND. Its first argument chooses what it does.
scene() {
  local binary
  binary=$(built "$1")
  timed "$binary" "${@:2}"
}

# reports CONDITION...: the report satisfies them. $own is the program's first output.
reports() {
  local JQ_FLAGS=("${JQ_FLAGS[@]}" --slurpfile output own.json)
  local JQ_DEFINITIONS="$JQ_DEFINITIONS \$output[0] as \$own |"
  satisfies report.json "$@" || fail "$(<own.json)" "$(<screen)"
}

# counts_agree [SLACK]: the report has the Gc counters that the program printed. The program goes on
# allocating as it exits, so counts of words may differ by 2000, and the others by SLACK [0].
counts_agree() {
  reports ". as \$report | \$own | length > 0 and (to_entries | all(.key as \$key | .value as \$value
    | \$report[\$key] | near(\$value; if \$key | endswith(\"_words\") then 2000 else ${1:-0} end)))"
}

# is_coherent: the report's figures agree with each other. Parts add up, and percentiles are in order.
is_coherent() {
  reports '.gc_s > 0 and .gc_s <= .cpu_s and .cpu_s <= .command_cpu_s + 0.02' \
    '.gc_s as $all | .minor_s + .mark_s + .sweep_s + .compact_s + .finalise_s + .other_gc_s
      | near($all; 1e-6)' \
    '0 < .median_pause_s and .median_pause_s <= .p99_pause_s and .p99_pause_s <= .max_pause_s' \
    '.max_pause_s < .wall_s and .pauses == ([.pause_histogram[].count] | add)' \
    '.allocated_words == .minor_words + .major_words - .promoted_words'
}
