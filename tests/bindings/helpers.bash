# Builds programs on installed findlib packages, and runs them under `treealloc check --stress`.
#
# A RUN is "MODE TOOL": native or custom, and valgrind or no-valgrind.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/findings.bash
source "$TOP/tests/lib/findings.bash"
# shellcheck source=../lib/parallel.bash
source "$TOP/tests/lib/parallel.bash"
unset ROUNDS

BINDINGS=$TOP/tests/bindings
EVERY_RUN=("native valgrind" "native no-valgrind" "custom no-valgrind")
SUPPRESS=()

# suppress GLOB...: later runs of this test ignore the faults of these functions.
suppress() {
  SUPPRESS=("$@")
}

# uses PACKAGES: this test's programs link with these findlib packages, separated by commas.
uses() {
  local names
  PACKAGES=$1
  IFS=, read -ra names <<<"$1"
  ocamlfind query "${names[@]}" >/dev/null ||
    fail "findlib has no $1: run make deps test-bindings"
  [[ $(ocamlfind ocamlopt -where) == "$("$OCAMLOPT" -where)" ]] ||
    skip "findlib's packages are for another OCaml"
}

# faults_of PACKAGE VERSION: as `uses`, but skips the test unless that version, which is known to have
# the fault, is the one installed.
faults_of() {
  uses "$1"
  [[ $(ocamlfind query -format %v "$1") == "$2" ]] || skip "the fault is known in $1 $2"
}

# build MODE VARIANT SOURCE...: prints the path of the program made of these files of this folder.
build() (
  local command=(ocamlopt) sources=("${@:3}") folder=$BATS_TEST_TMPDIR/$1-$2
  [[ $1 == native ]] || command=(ocamlc -custom)
  [[ $2 == stock ]] || command+=(-I "$TREEALLOC_BUILD/lib" -runtime-variant "$2")
  [[ $PACKAGES != *threads* ]] || command+=(-thread)
  mkdir -p "$folder" && cd "$BINDINGS" && cp "${sources[@]}" "$folder" && cd "$folder" || exit
  ocamlfind "${command[@]}" -package "$PACKAGES" -linkpkg "${sources[@]##*/}" -o program >&2 || exit
  echo "$folder/program"
)

# stress TOOL PROGRAM [ARG...]: captures `treealloc check --stress`, with the test's suppressions.
stress() {
  TMPDIR=$BATS_TEST_TMPDIR check "$1" --stress "${SUPPRESS[@]/#/--suppress=}" -- "${@:2}"
}

matches_stock() {
  local mode=${1% *} tool=${1#* } stock ours
  stock=$(build "$mode" stock programs/show.ml "$PROGRAM")
  ours=$(build "$mode" "$VARIANT" programs/show.ml "$PROGRAM")
  TMPDIR=$BATS_TEST_TMPDIR run_stock "$stock"
  stress "$tool" "$ours"
  clean
  diff -u "$BATS_TEST_TMPDIR/stock.out" - <<<"$output"
}

# passes NAME: in every run, programs/NAME.ml has no finding and prints what it does on stock.
passes() {
  PROGRAM=programs/$1.ml
  side_by_side matches_stock "${EVERY_RUN[@]}"
}

# reports RUN KINDS FUNCTIONS NAME [ARG]: bugs/NAME.ml has one finding, whose kind and faulty
# function match these extended regular expressions. Debian's archives have no line numbers.
reports() {
  FAULTY=$(build "${1% *}" "$VARIANT" bugs/repeat.ml "bugs/$4.ml")
  stress "${1#* }" "$FAULTY" "${@:5}"
  exited 99
  says '^treealloc: '
  says "^treealloc: ($2): "
  says "^faulty function: ($3) \\("
}

reports_until_suppressed() {
  reports "$1" "${FAULT[@]}"
  suppress "$(grep -oP '^faulty function: \K[^ ]+' <<<"$REPORT")"
  stress "${1#* }" "$FAULTY" "${FAULT[@]:3}"
  clean
  [[ $output == "0 wrong of 1" ]] || refute "expected the right answer, not: $output"
}

# latent KINDS FUNCTIONS NAME [ARG]: every run reports the fault, and passes once it is suppressed.
latent() {
  FAULT=("$@")
  side_by_side reports_until_suppressed "${EVERY_RUN[@]}"
}
