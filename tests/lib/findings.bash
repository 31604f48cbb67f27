# Runs programs under `treealloc check`, and makes assertions about the findings that it prints.
# A TOOL is valgrind or no-valgrind.

unset TREEALLOC_CHECK_DIR VALGRIND_OPTS
# shellcheck disable=SC2034 # The tests read it.
VARIANT=_tree_check
# Findings name files and lines only in programs compiled with -g, which are therefore kept apart.
export OCAMLPARAM=_,g=1
# shellcheck disable=SC2034 # programs.bash reads it.
CACHE=$BATS_SUITE_TMPDIR/programs-g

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

# refute MESSAGE: fails the test, and shows the last captured command with its report.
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
  local shape=$'\nfaulty function: ([^ ]+) \\([^\n]*(stubs\\.c(pp)?|\\.ml):[1-9][0-9]*\\)\n'
  says '^faulty function: '
  # shellcheck disable=SC2053 # The argument is a pattern.
  [[ $REPORT =~ $shape && ${BASH_REMATCH[1]} == $1 ]] || refute "expected the blame on $1"
}

# stack_has HEADING FUNCTION: the stack under the line that starts with HEADING passes through it.
stack_has() {
  awk -v heading="$1" '/^[^ ]/ { inside = index($0, heading) == 1 } inside' <<<"$REPORT" |
    grep -E "^ +#[0-9]+ $2" >/dev/null || refute "expected $2 under '$1'"
}
