# For tests that read the JSON of `treealloc time`, and compare it with what the program says.

# shellcheck disable=SC2016 # Conditions have jq's variables.
# shellcheck source=../preload/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../preload/helpers.bash"
unset "${!OCAML_RUNTIME_EVENTS_@}"

SCENES=$E2E/../timer/programs

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir tmp
  export TMPDIR=$BATS_TEST_TMPDIR/tmp
}

# built KIND [NAME]: prints the path of programs/NAME.ml [scenes], built once for the whole run.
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
    mkdir -p "$folder" && cd "$folder" && cp "$SCENES/$name"* . || exit
    "$compiler" "${flags[@]}" "${inputs[@]}" "$name"*.* -o "$name" >&2 || exit
  fi
  echo "$folder/$name"
)

# timed COMMAND...: into report.json, with the program's output in own.json. The status must be
# STATUS [0], and nothing may be left in the temporary folder.
timed() {
  local status=0
  timeout 120 "${LAUNCHER[@]}" "$TREEALLOC" time --json report.json "$@" >own.json 2>screen ||
    status=$?
  ((status == ${STATUS:-0})) || fail "exit status $status" "$(<screen)"
  nothing_left_in tmp
}

# scene KIND ARG...: times a scene of that build.
scene() {
  local binary
  binary=$(built "$1")
  timed "$binary" "${@:2}"
}

# For the conditions of `satisfies`.
JQ_FLAGS=()
JQ_DEFINITIONS='def near($value; $by): . != null and (. - $value | fabs) <= $by;
  def allocator($name): first(.allocators[] | select(.function == $name)) // null;'

# satisfies FILE CONDITION...: each jq condition has results for the file, and all of them are true.
# One call of jq tests them all, because it is slow to start.
satisfies() {
  local conditions=("${@:2}") tests failed
  printf -v tests ', (try ([%s] | length > 0 and all) catch false)' "${conditions[@]}"
  failed=$(jq -n "${JQ_FLAGS[@]}" "$JQ_DEFINITIONS input | [${tests#,}] | index(false)" "$1") ||
    return
  [[ $failed == null ]] || fail "does not hold: ${conditions[failed]}" \
    "$(jq -c 'del(.timelines?, .programs?, .heap_map?)' "$1" | cut -c -4000)"
}

# reports CONDITION...: the report satisfies them. $own is the program's first output.
reports() {
  local JQ_FLAGS=("${JQ_FLAGS[@]}" --slurpfile output own.json)
  local JQ_DEFINITIONS="$JQ_DEFINITIONS \$output[0] as \$own |"
  satisfies report.json "$@" || fail "$(<own.json)" "$(<screen)"
}

# is_documented FILE PAGE: that page of docs/ names each key of the JSON file.
is_documented() {
  local JQ_FLAGS=(--rawfile page "$E2E/../../docs/$2") JQ_DEFINITIONS=
  satisfies "$1" '[.. | objects | keys[]] | unique - [$page | scan("`[^`]*`") | scan("\\w+")]
    | . == [] or (debug | false)'
}

# counts_agree [SLACK]: the report has the counts that the program has printed, but for the few words
# of its exit, and for SLACK collections.
counts_agree() {
  reports ". as \$report | \$own | length > 0 and (to_entries | all(.key as \$key | .value as \$value
    | \$report[\$key] | near(\$value; if \$key | endswith(\"_words\") then 2000 else ${1:-0} end)))"
}

# The report is at one with itself.
is_coherent() {
  reports '.gc_s > 0 and .gc_s <= .cpu_s and .cpu_s <= .command_cpu_s + 0.02' \
    '.gc_s as $all | .minor_s + .mark_s + .sweep_s + .compact_s + .finalise_s + .other_gc_s
      | near($all; 1e-6)' \
    '0 < .median_pause_s and .median_pause_s <= .p99_pause_s and .p99_pause_s <= .max_pause_s' \
    '.max_pause_s < .wall_s and .pauses == ([.pause_histogram[].count] | add)' \
    '.allocated_words == .minor_words + .major_words - .promoted_words'
}
