#!/usr/bin/env bats
# `treealloc tune`. Nothing here depends on a time: front_test.c has the statistics.
# shellcheck disable=SC2016,SC2154 # The inner shells expand these, and bats sets stderr.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  SUBJECT=$(program native stock "$BATS_TEST_DIRNAME/programs/subject.ml")
}

# tune STATUS ARG...: a short search, into result.json.
tune() {
  run "-$1" --separate-stderr "$TREEALLOC" tune --repeat 3 --json result.json "${@:2}"
}

# tune_script STATUS SCRIPT: tunes a script that runs the subject, and then SCRIPT with the number
# of the run in $n.
tune_script() {
  tune "$1" sh -c '"$0"; echo >>count; n=$(wc -l <count); '"$2" "$SUBJECT"
}

# result CONDITION...
result() {
  satisfies result.json "$@"
}

@test "tune: finds the setting that saves memory, and what it prints can be pasted" {
  OCAMLRUNPARAM='b,o=1000,x y' tune 0 --html page.html -- "$SUBJECT" churn
  [[ -z $output && $stderr != *"subject's output"* ]]
  contains "$stderr" "run many times"
  result '.ending == "complete" and .clock == "cpu" and .baseline.settings.space_overhead == 1000'
  bound=$(grep -oP 'up to \K\d+' <<<"$stderr")
  result ".runs == $(grep -c "^\[ *[0-9]*/$bound\] " <<<"$stderr") and .runs <= $bound"
  result '[.candidates[].settings] | (map(.space_overhead) | unique | length) >= 5
    and (map(.minor_heap_words) | unique | length) >= 2'
  result '.unconfirmed == [] and .noise_share >= 0'
  contains "$(tr '\n' ' ' <<<"$stderr")" "$(jq -r .conclusion result.json)"
  result 'all(.best[]; (.times_s | length) == 3 and (.time == "better" or .memory == "better"))'
  result '.baseline.peak_rss_bytes as $own | any(.best[]; .peak_rss_bytes < 0.8 * $own)'

  smallest=$(jq '.best | min_by(.peak_rss_bytes)' result.json)
  prefix=$(jq -r .prefix <<<"$smallest")
  contains "$prefix" "OCAMLRUNPARAM='b,x y,"
  contains "${stderr#*trade-offs}" "$prefix"
  PATH=$TREEALLOC_BUILD/bin:$PATH sh -c "$prefix"' treealloc time --json t.json "$0"' "$SUBJECT"
  jq -e --argjson row "$smallest" '.settings | contains($row.settings)' t.json
  grep -q 'Time against memory' page.html
  is_documented result.json tune.md
}

@test "tune: tries the allocators that this OCaml and this build have" {
  tune 0 "$SUBJECT"
  wanted='["best-fit", "next-fit", "tree"]'
  [[ $TREEALLOC_ALLOC == tree ]] || wanted='["best-fit", "next-fit"]'
  ! is_ocaml5 || wanted='["pools", "tree"]'
  ! is_ocaml5 || [[ $TREEALLOC_ALLOC == tree ]] || wanted='["pools"]'
  result ".baseline.settings.allocator == ($wanted | first)"
  result "[.candidates[] | select(.rejected | not) | .settings.allocator] | unique == $wanted"
  result 'all(.candidates[]; .treealloc_run == (.settings.allocator == "tree"))'
}

@test "tune: a program that is linked with the tree has no allocator to choose" {
  tree_only
  tune 0 "$(program native _tree "$BATS_TEST_DIRNAME/programs/subject.ml")"
  result 'all(.candidates[]; .settings.allocator == "tree" and (.prefix | test("a=|run") | not))'
}

@test "tune: CAMLRUNPARAM is kept, since OCAMLRUNPARAM would hide it" {
  CAMLRUNPARAM=b,s=64k tune_script 9 '[ $n -lt 4 ] || exit 9'
  result '.baseline.settings.minor_heap_words == 65536 and .baseline.ocamlrunparam == null'
  result '.candidates[1].ocamlrunparam == "b,s=1M,o=200" and .notes == ["Run 4 exited with status 9."]'
}

@test "tune: a setting that the program overrides is named, and not offered" {
  tune 0 "$SUBJECT" fix-overhead fix-policy
  result 'any(.notes[]; test("overrides the space_overhead: asked for 200, it ran with 150"))'
  contains "$stderr" "overrides the space_overhead"
  result 'all(.candidates[] | select(.rejected | not); .prefix | test("[oa]=") | not)'
  [[ $RELEASE != 4.* ]] || contains "$stderr" "overrides the allocation policy"
}

@test "tune: a program that enforces a least value, or has defaults of its own" {
  tune 0 "$SUBJECT" least-overhead own-default
  result '[.candidates[] | select(.settings.space_overhead < 100) | .rejected] | unique == ["overridden"]'
  result 'any(.candidates[]; .settings.space_overhead == 400 and .rejected == null)'
  result 'any(.notes[]; test("default minor heap size with 512k, but gives way"))'
}

@test "tune: a run that fails stops the search, with its messages and its status" {
  tune_script 7 '[ $n -lt 5 ] || { seq 1000 >&2; exit 7; }'
  holds "$(wc -l <count) == 5"
  contains "$stderr" $'999\n1000\ntreealloc: that run exited with status 7'
  [[ $stderr != *$'\n900\n'* ]]
  result '.ending == "failed" and .runs == 5 and .candidates[-1].rejected == "failed"'
}

@test "tune: a first run that fails or is killed still gets its JSON" {
  echo old >result.json
  tune_script 3 'exit 3'
  result '.ending == "failed" and .runs == 1 and .notes == ["Run 1 exited with status 3."]' \
    '.baseline == null and .best == [] and .candidates == []'
  tune_script $((128 + $(kill -l USR1))) 'kill -USR1 $$'
  contains "$stderr" "killed by signal $(kill -l USR1) (User defined signal 1)"
  tune_script $((128 + 40)) 'kill -40 $$'
  contains "$stderr" "killed by signal 40 (Real-time signal"
  result '.ending == "failed" and (.notes[0] | contains("signal 40"))'
}

@test "tune: an interrupt in the first or the second run still leaves the JSON" {
  mkfifo reached
  for runs in 1 2; do
    rm -f count result.json
    env --default-signal "$TREEALLOC" tune --json result.json sh -c \
      '"$0"; echo >>count; [ $(wc -l <count) -lt $1 ] || { echo >reached; sleep 300; }' \
      "$SUBJECT" $runs 2>messages 3>&- &
    read -r <reached
    kill -INT $!
    wait $! || holds "$? == 130"
    result ".ending == \"interrupted\" and .runs == $runs and .baseline == null and .best == []"
  done
}

@test "tune: a setting that has not been repeated is not ranked, however good it looks" {
  OCAMLRUNPARAM=o=1000 tune 9 sh -c '"$0" churn; echo >>count; [ $(wc -l <count) -lt 9 ] || exit 9' "$SUBJECT"
  result '.best == [] and .noise_share == null and (.unconfirmed | length > 0)'
  contains "$stderr" "too few runs to tell any difference from noise"
  contains "${stderr#*may be luck}" "$(jq -r '.unconfirmed[0].prefix' result.json)"
}

@test "tune: a signal stops the whole run, gives the results so far, and leaves no folder" {
  mkdir scratch
  mkfifo reached held
  script='"$0"; echo >>count; [ $(wc -l <count) -lt 5 ] || { sleep 300 >held & echo >reached; wait; }'
  for signal in INT TERM; do
    rm -f count result.json
    TMPDIR=$PWD/scratch env --default-signal "$TREEALLOC" tune --json result.json \
      sh -c "$script" "$SUBJECT" 2>messages 3>&- &
    exec 5<held
    read -r <reached
    kill "-$signal" $!
    wait $! || holds "$? == 128 + $(kill -l "$signal")"
    timeout 60 cat <&5
    contains "$(<messages)" "Results so far"
    result '.ending == "interrupted" and (.candidates | length) == 3'
    nothing_left_in scratch
  done
}

@test "tune: a setting that is far too slow is stopped, and the search goes on" {
  tune_script 9 'case $n in 3) sleep 600 ;; 4) exit 9 ;; esac'
  result '.candidates[1].rejected == "too_slow" and .runs == 4'
}

@test "tune: every run reads the same standard input, from a file or a pipe" {
  seq 100000 >input
  script='cmp - input || exit 1; [ $n -lt 4 ] || exit 9'
  tune_script 9 "$script" <input
  rm count
  tune_script 9 "$script" < <(cat input)
}

@test "tune: input that never ends, or never comes, holds nothing up" {
  tune_script 9 '[ "$(head -c 2)" = y ] || exit 1; [ $n -lt 4 ] || exit 9' < <(yes)
  rm count
  mkfifo silent
  tune_script 9 '[ $n -lt 4 ] || exit 9' <>silent
}

@test "tune: --budget ends the search, and --wall changes the clock" {
  tune 0 --budget 0.0001s --wall "$SUBJECT"
  result '.ending == "out_of_time" and .runs == 2 and .clock == "wall" and .best == []'
}

@test "tune: runs that do different work are pointed out" {
  tune 0 --budget 0.0001 sh -c '[ -e cache ] || "$0" churn; : >cache; "$0"' "$SUBJECT"
  contains "$stderr" "different work"
}

@test "tune: a program that is not OCaml runs once" {
  tune 125 sh -c 'echo >>count'
  contains "$stderr" "not an OCaml program"
  holds "$(wc -l <count) == 1"
  result '.ending == "failed" and (.notes[0] | contains("not an OCaml program"))'
}

@test "tune: bad options and unwritable outputs are refused before the first run" {
  while read -r option value; do
    run -125 "$TREEALLOC" tune "$option" "$value" touch ran
    contains "$output" "$value"
    [[ ! -e ran ]]
  done <<'END'
--json missing/result.json
--html /proc/page.html
--repeat 2
--repeat five
--budget 0
--budget 3weeks
END
  run -125 "$TREEALLOC" tune
  run -127 "$TREEALLOC" tune ./missing
}

@test "tune: arguments stay text in the JSON and the page" {
  tune 0 --budget 0.0001 --html page.html "$SUBJECT" '</script><b>"' $'\xff'
  result '.command[1:] == ["</script><b>\"", "\ufffd"]'
  run -1 grep -F '</script><b>' page.html
}
