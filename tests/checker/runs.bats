#!/usr/bin/env bats
# `treealloc check` over a whole run of many processes, and the files that it writes.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  HABITS=$(own_program native habits)
  export HABITS
}

# script TOOL [OPTION...] TEXT: captures `treealloc check` on this script, which may use $HABITS.
script() {
  printf '#!/bin/sh\n%s\n' "${*: -1}" >script
  chmod +x script
  check "${@:1:$#-1}" -- ./script
}

# has FILE CONDITION: this expression of jq is true of the file.
has() {
  jq -e "$2" "$1" >/dev/null || fail "not true: $2" "$(<"$1")"
}

# shellcheck disable=SC2016 # The scripts expand their own variables.
{
  SILENCED='$HABITS scribble >/dev/null 2>&1; exit 0'
  THRICE='for n in 1 2 3; do $HABITS forget $n; done; $HABITS forget_too; $HABITS; exit 3'
}

@test "a script's program runs under Valgrind, and its finding outlives its lost output and status" {
  script valgrind "$SILENCED"
  found memory-error
  blames habits_scribble
  says "^program: $HABITS scribble\$"
}

@test "each distinct finding is printed once, after the run, with its count" {
  script no-valgrind "$THRICE"
  exited 99
  says '^faulty function: habits_forget '
  says '^seen: 3 times, in 3 processes$'
  says '^faulty function: habits_forget_too '
  says '^seen: 1 time, in 1 process$'
  [[ $output == "done" && $REPORT == *$'\n2 distinct findings' ]]
}

@test "without a finding, a script keeps its status" {
  script no-valgrind "$HABITS; exit 3"
  exited 3
  [[ -z $REPORT ]]
}

@test "a program keeps its name under Valgrind" {
  full_only
  check valgrind bash -c "exec -a alias $HABITS name"
  clean
  [[ $output == $'alias\ndone' ]]
}

@test "a process is checked after its environment has been cleared" {
  script no-valgrind --stress "env -i PATH=/usr/bin:/bin $HABITS stale 2>&-; exit 0"
  found use-after-free
  blames habits_stale
}

@test "a process that outlives the script is waited for" {
  mkfifo started
  script no-valgrind "{ while kill -0 \$\$ 2>&-; do sleep 0.01; done; echo line; } |
    $HABITS announce read forget >started &
    read -r line <started"
  found local-roots-left
}

@test "the findings of a check within a check reach the outer one" {
  full_only
  script no-valgrind "'$TREEALLOC' check --no-valgrind $HABITS forget 2>/dev/null; exit 0"
  found local-roots-left
}

@test "--json and --log hold the findings, and are written when there are none" {
  script no-valgrind --json out.json --log out.log "$THRICE"
  [[ $(<out.log) == "$REPORT" ]]
  has out.json '.format_version == 1 and .programs == 5 and .complete'
  has out.json '[.findings[] | [.kind, .function, .count]] ==
    [["local-roots-left", "habits_forget", 3], ["local-roots-left", "habits_forget_too", 1]]'
  line=$(grep -n '^value habits_forget(' "$CHECKER/programs/habits_stubs.c" | cut -d: -f1)
  has out.json ".findings[0] | (.file | endswith(\"/habits_stubs.c\")) and .line == $line"
  has out.json '.findings[0].stacks[0] | .heading == "noticed at" and .frames != []'
  check no-valgrind --json out.json --log out.log "$HABITS"
  clean
  has out.json '.findings == [] and .complete'
  [[ ! -s out.log ]]
  check no-valgrind --json out.json --sarif out.sarif true
  exited 125
  has out.json '.programs == 0 and (.complete | not)'
  has out.sarif '.runs[0] | .results == [] and (.invocations[0].executionSuccessful | not)'
}

@test "an output that cannot be written stops the run before it starts" {
  for option in --log --json --sarif; do
    check no-valgrind "$option" absent/file "$HABITS"
    exited 125
    contains "$REPORT" absent/file
    [[ -z $output ]]
  done
}

@test "SARIF gives the line by its path from the top of the work tree" {
  mkdir -p .git "my lib"
  cd "my lib"
  cp "$CHECKER"/programs/habits{.ml,_stubs.c} .
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -I +unix unix.cmxa \
    habits_stubs.c habits.ml
  check no-valgrind --stress --json out.json --sarif out.sarif ./a.out stale '{0} [a](1)'
  found use-after-free
  line=$(grep -n 'Field(pair, 0) =' habits_stubs.c | cut -d: -f1)
  has out.json ".findings[0] | .file == \"my lib/habits_stubs.c\" and .line == $line"
  has out.sarif '.version == "2.1.0" and .runs[0].tool.driver.rules[0].id == "use-after-free"'
  has out.sarif ".runs[0].results[0].locations[0].physicalLocation |
    .artifactLocation.uri == \"my%20lib/habits_stubs.c\" and .region.startLine == $line"
  has out.sarif '.runs[0].results[0].message.text | contains("{{0}} \\[a\\](1)")'
}

@test "the replay line is a whole command, whatever the arguments hold" {
  words=(stale "it's \$HOME" $'two\nlines\e[0m' "")
  OCAMLRUNPARAM=s=8k check no-valgrind --stress --seed 7 --suppress 'a::b*' --json first.json \
    "$HABITS" "${words[@]}"
  found use-after-free
  first=$REPORT
  says '^replay: OCAMLRUNPARAM=.?s=8k.* --suppress .* --seed 7 -- '
  lacks "$REPORT" $'\e'
  capture bash -c "$(sed -n 's/^replay: //p' <<<"$REPORT")"
  found use-after-free
  [[ $(grep -E '^(program|replay):' <<<"$REPORT") == "$(grep -E '^(program|replay):' <<<"$first")" ]]
}

@test "a program that reports by itself gives a whole command too" {
  full_only
  TREEALLOC_OPTIONS=stress=1 capture "$HABITS" "it's" stale
  found use-after-free
  PATH=${TREEALLOC%/*}:$PATH capture sh -c "$(sed -n 's/^replay: //p' <<<"$REPORT")"
  found use-after-free
}

@test "the flags hold though a script sets TREEALLOC_OPTIONS anew, and its own settings prevail" {
  script no-valgrind --stress --seed 3 "TREEALLOC_OPTIONS=seed=4 $HABITS stale"
  found use-after-free
  says '^replay: .*--seed 4 '
}

@test "a process that has no descriptor left still leaves word of its finding" {
  script no-valgrind "ulimit -n 200; $HABITS hoard forget 2>/dev/null; exit 0"
  exited 99
  says '^treealloc: lost-report: '
}

@test "--keep-going reports a write past a string once, and goes on to the next fault" {
  check no-valgrind --keep-going --json out.json "$HABITS" flood collect forget
  has out.json '[.findings[] | [.kind, .function, .count]] ==
    [["overflow", "habits_flood", 2], ["local-roots-left", "habits_forget", 1]]'
}

@test "--keep-going does not report again the damage of a write that Valgrind has trapped" {
  full_only
  check valgrind --keep-going "$HABITS" flood collect
  found overflow
  blames habits_flood
  says '^  Invalid write'
}

@test "a bad setting is refused before the run, and a seed without --stress gets a warning" {
  TREEALLOC_OPTIONS=stres=1 script no-valgrind "$HABITS 2>/dev/null; echo ran"
  exited 125
  says "unknown key 'stres'"
  [[ -z $output ]]
  check no-valgrind --seed 3 "$HABITS"
  exited 0
  says 'seed has no effect without --stress'
}

@test "a run that is cut short is not complete, and keeps its findings" {
  script no-valgrind --json out.json "$HABITS forget; kill -TERM \$\$"
  found local-roots-left
  has out.json '(.complete | not) and (.findings | length) == 1'
}

@test "a reader that has gone costs neither the status nor the removal of the temporary folder" {
  mkdir temporary
  mkfifo pipe
  # shellcheck disable=SC2016 # The inner shell expands it.
  TMPDIR=temporary capture sh -c 'exec 8<>pipe 2>pipe 8<&-; exec env --default-signal "$@"' sh \
    "$TREEALLOC" check --no-valgrind "$HABITS" forget
  exited 99
  rmdir temporary
}
