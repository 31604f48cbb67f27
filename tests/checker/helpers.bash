# Runs programs under `treealloc check`, and reads its reports.
#
# A TOOL is valgrind or no-valgrind. By default the tests try a sample of the slow combinations;
# TREEALLOC_TEST_FULL=1 tries them all.

TREEALLOC_VARIANT=_tree_check
# shellcheck source=../e2e/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/helpers.bash"
unset TREEALLOC_CHECK_DIR VALGRIND_OPTS

CHECKER=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CACHE=$BATS_SUITE_TMPDIR/checker
export OCAMLPARAM=_,g=1

is_full() {
  [[ ${TREEALLOC_TEST_FULL:-0} == 1 ]]
}

full_only() {
  is_full || skip "make test-checker runs this"
}

job() {
  trap - DEBUG ERR # bats traces each command, which is slow
  "$@"
  : >"$BATS_TEST_TMPDIR/passed"
}

# side_by_side FUNCTION ITEM...: calls FUNCTION on each ITEM, one for each core at a time and each
# with a test folder of its own, and shows every failure.
side_by_side() {
  local function=$1 top=$BATS_TEST_TMPDIR cores item running=0 failed=0
  shift
  holds "$# > 0"
  cores=$(nproc)
  for item; do
    if ((running++ >= cores)); then wait -n || true; fi
    mkdir -p "$top/$item"
    BATS_TEST_TMPDIR=$top/$item job "$function" "$item" >"$top/$item/log" 2>&1 3>&- &
  done
  for item in $(jobs -p); do wait "$item" || true; done
  for item; do
    [[ ! -e $top/$item/passed ]] || continue
    printf '=== %s\n%s\n' "$item" "$(<"$top/$item/log")"
    failed=$((failed + 1))
  done
  ((failed == 0)) || fail "$failed of $# failed"
}

# own_program MODE NAME: prints the path of programs/NAME.ml of this folder, built.
own_program() {
  program "$1" "$VARIANT" "$CHECKER/programs/$2.ml"
}

# case_program CASE native|bytecode faulty|fixed: prints the path of that case of stub-bugs/, built.
case_program() (
  local source=$CHECKER/stub-bugs/$1 folder=$CACHE/cases/$1 target=$2-$3 inputs=()
  local compiler=$OCAMLOPT suffix=cmx flags=(-I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT")
  [[ $2 == native ]] || compiler=$OCAMLC suffix=cmo flags+=(-custom)
  mkdir -p "$folder" && cd "$folder" || exit
  if [[ ! -e $3.o ]]; then
    "$OCAMLOPT" -ccopt "-D${3^^}" -c "$source/stubs.c" >&2 && mv stubs.o "$3.o" || exit
  fi
  if [[ ! -e $target ]]; then
    link_inputs "$compiler" "$suffix" "$source/main.ml" >&2 || exit
    "$compiler" "${flags[@]}" "${inputs[@]}" "$3.o" -o "$target" >&2 || exit
  fi
  echo "$folder/$target"
)

# capture COMMAND...: sets `status`, `output` and `REPORT`, which is the standard error.
capture() {
  local log=$BATS_TEST_TMPDIR/captured
  captured=$* status=0
  timeout "${TREEALLOC_TEST_TIMEOUT:-120}" "$@" >"$log.out" 2>"$log.err" || status=$?
  # shellcheck disable=SC2034 # The tests read it.
  output=$(<"$log.out") REPORT=$(<"$log.err")
}

# check TOOL [OPTION...] PROGRAM [ARG...]: captures `treealloc check`.
check() {
  local flags=()
  [[ $1 == valgrind ]] || flags=("--$1")
  capture "$TREEALLOC" check "${flags[@]}" "${@:2}"
}

refute() {
  fail "$1" "from: $captured" "status $status, and on stderr:" "$REPORT"
}

# exited STATUS
exited() {
  ((status == $1)) || refute "expected status $1"
}

# says PATTERN: exactly one line of the report matches this extended regular expression.
says() {
  (($(grep -cE -- "$1" <<<"$REPORT") == 1)) || refute "expected one line like: $1"
}

# clean: the program succeeded, and nothing was reported.
clean() {
  exited 0
  [[ -z $REPORT ]] || refute "expected no report"
}

# found KIND: there is one whole report, of that kind.
found() {
  exited 99
  [[ $REPORT == "treealloc: $1: "* ]] || refute "expected a report of $1"
  says '^treealloc: '
  says '^GC phase: .'
  says '^cure: .'
}

# blames GLOB: the report has one faulty function, which matches, with its file and line.
blames() {
  local shape=$'\nfaulty function: ([^ ]+) \\([^\n]*(stubs\\.c|\\.ml):[1-9][0-9]*\\)\n'
  says '^faulty function: '
  # shellcheck disable=SC2053 # The argument is a pattern.
  [[ $REPORT =~ $shape && ${BASH_REMATCH[1]} == $1 ]] || refute "expected the blame on $1"
}

# stack_has HEADING FUNCTION: the stack under the line that starts with HEADING passes through it.
stack_has() {
  awk -v heading="$1" '/^[^ ]/ { inside = index($0, heading) == 1 } inside' <<<"$REPORT" |
    grep -E "^ +#[0-9]+ $2" >/dev/null || refute "expected $2 under '$1'"
}
