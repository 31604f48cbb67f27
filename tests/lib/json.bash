# Assertions about JSON files, written as jq conditions.

# shellcheck disable=SC2016 # Conditions have jq's variables.
# jq's flags and definitions for the conditions of `satisfies`. A test folder may replace them.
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

# is_documented FILE PAGE: that page of docs/ names each key of the JSON file.
is_documented() {
  local JQ_FLAGS=(--rawfile page "$TOP/docs/$2") JQ_DEFINITIONS=
  satisfies "$1" '[.. | objects | keys[]] | unique - [$page | scan("`[^`]*`") | scan("\\w+")]
    | . == [] or (debug | false)'
}
