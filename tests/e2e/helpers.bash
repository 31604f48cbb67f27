# Builds the programs of programs/ on the installed runtime and on ours, runs them and compares.
#
# A VARIANT is a runtime variant such as _tree, or `stock` for the installed runtime.
# A MODE is native, bytecode, custom, complete-exe, native-shared or bytecode-shared.
# Programs print on stdout only what does not depend on the allocator.
#
# TREEALLOC_VARIANT names the variant under test [_tree], and TREEALLOC_TEST_TIMEOUT gives the
# seconds after which a program counts as hung [120].

: "${TREEALLOC_BUILD:?is not set: run these tests with make test}"
: "${TREEALLOC_ALLOC:?}" "${OCAMLOPT:?}" "${OCAMLC:?}" "${CC:?}"
unset OCAMLRUNPARAM CAMLRUNPARAM OCAMLPARAM TREEALLOC_OPTIONS

E2E=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CACHE=$BATS_SUITE_TMPDIR/e2e
# shellcheck disable=SC2034 # For the test files.
TREEALLOC=$TREEALLOC_BUILD/bin/treealloc
# shellcheck disable=SC2034 # The variant that the test files ask for.
VARIANT=${TREEALLOC_VARIANT:-_tree}

# A test may set these three.
LAUNCHER=()         # the command that runs each program
OPTIONS=            # TREEALLOC_OPTIONS besides stats=1
MIN_ALLOCATIONS=500 # the fewest that the allocator must have served

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

# nothing_left_in FOLDER: but for the links to a build whose path has a space, which are meant to stay.
nothing_left_in() {
  [[ -z $(ls -A --ignore='treealloc-links-*' "$1") ]] || fail "left behind:" "$(ls -A "$1")"
}

tree_only() {
  [[ $TREEALLOC_ALLOC == tree ]] || skip "this build has the stock allocator"
}

is_ocaml5() {
  [[ $("$OCAMLOPT" -version) == 5.* ]]
}

has_naked_pointers() {
  ! is_ocaml5 && ! grep -q '^#define NO_NAKED_POINTERS' "$("$OCAMLOPT" -where)/caml/m.h"
}

naked_pointers_only() {
  has_naked_pointers || skip "this OCaml has no naked pointers"
}

ocaml4_only() {
  ! is_ocaml5 || skip "this is for OCaml 4"
}

ocaml5_only() {
  is_ocaml5 || skip "this is for OCaml 5"
}

# contains TEXT PART
contains() {
  [[ $1 == *"$2"* ]] || fail "expected '$2' in:" "$1"
}

# lacks TEXT PART
lacks() {
  [[ $1 != *"$2"* ]] || fail "did not expect '$2' in:" "$1"
}

# holds EXPRESSION: an arithmetic assertion that shows its figures when it fails.
holds() {
  (($1)) || fail "does not hold: $1"
}

# compile_c ARG...: CC may be several words.
compile_c() {
  local cc
  read -ra cc <<<"$CC"
  "${cc[@]}" "$@"
}

# tool NAME: prints the path of programs/NAME.c, built.
tool() {
  mkdir -p "$CACHE"
  [[ -e $CACHE/$1 ]] || compile_c -o "$CACHE/$1" "$E2E/programs/$1.c" -ldl >&2 || return
  echo "$CACHE/$1"
}

# link_inputs COMPILER OBJECT_SUFFIX SOURCE: compiles SOURCE and the modules that it names into
# the current folder, unless they are there, and appends what to link to `inputs`.
link_inputs() {
  local compiler=$1 suffix=$2 source=$3 archive=${2/cmo/cma} file name files=()
  archive=${archive/cmx/cmxa}
  if grep -qE '\b(Unix|Thread)\.' "$source"; then inputs+=(-I +unix "unix.$archive"); fi
  if grep -q '\bThread\.' "$source"; then inputs+=(-I +threads "threads.$archive"); fi
  if grep -q '\bStr\.' "$source"; then inputs+=(-I +str "str.$archive"); fi
  for name in Pool Probe Process; do
    if grep -q "\b$name\." "$source"; then files+=("$E2E/programs/${name,}.ml"); fi
  done
  for file in "${files[@]}" "$source"; do
    name=$(basename "$file" .ml)
    if [[ ! -e $name.$suffix ]]; then
      "$compiler" -I +unix -I +str -I +threads -c -o "$name.$suffix" "$file" || return
    fi
    inputs+=("$name.$suffix")
    [[ -e ${file%.ml}_stubs.c ]] || continue
    [[ -e ${name}_stubs.o ]] || "$compiler" -c "${file%.ml}_stubs.c" || return
    inputs+=("${name}_stubs.o")
  done
}

# program MODE VARIANT NAME [FLAG...]: prints the path of programs/NAME.ml, or of the file NAME,
# built once for the whole run. With FLAGs it is linked afresh for this test.
program() (
  local mode=$1 variant=${2#stock} source=$3 compiler=$OCAMLC suffix=cmo inputs=() flags=("${@:4}")
  [[ $source == *.ml ]] || source=$E2E/programs/$source.ml
  local target
  target=$CACHE/$(basename "$source" .ml)-$mode$variant
  (($# == 3)) || target=$BATS_TEST_TMPDIR/${target##*/}
  [[ $mode != native* ]] || compiler=$OCAMLOPT suffix=cmx
  case $mode in
  custom) flags+=(-custom) ;;
  complete-exe) flags+=(-output-complete-exe) ;;
  *-shared) flags+=(-output-complete-obj) variant+=_pic target+=.so ;;
  esac
  [[ $2 == stock ]] || flags+=(-I "$TREEALLOC_BUILD/lib")
  [[ -z $variant ]] || flags+=(-runtime-variant "$variant")
  if [[ ! -e $target ]]; then
    mkdir -p "$CACHE/$suffix" && cd "$CACHE/$suffix" || exit
    link_inputs "$compiler" "$suffix" "$source" >&2 || exit
    "$compiler" "${flags[@]}" "${inputs[@]}" -o "$target" >&2 || exit
  fi
  echo "$target"
)

# launch LABEL COMMAND...: runs COMMAND through LAUNCHER, into LABEL.out and LABEL.err of the
# test's folder. It must succeed.
launch() {
  local log=$BATS_TEST_TMPDIR/$1
  shift
  timeout "${TREEALLOC_TEST_TIMEOUT:-120}" "${LAUNCHER[@]}" "$@" >"$log.out" 2>"$log.err" ||
    fail "exit status $? from: ${LAUNCHER[*]} $*" "$(tail -n 30 "$log.out" "$log.err")"
}

# figure LABEL KEY: prints N from KEY=N on that run's stderr.
figure() {
  grep -oP "(^| )$2=\K[0-9]+" "$BATS_TEST_TMPDIR/$1.err" ||
    fail "no $2 in:" "$(<"$BATS_TEST_TMPDIR/$1.err")"
}

# run_stock COMMAND...: the reference run, labelled `stock`.
run_stock() {
  TREEALLOC_OPTIONS=stats=1 launch stock "$@"
  [[ -s $BATS_TEST_TMPDIR/stock.out ]] || fail "the reference printed nothing"
  ! grep '^treealloc:' "$BATS_TEST_TMPDIR/stock.err" || fail "the reference is not stock"
}

# run_ours COMMAND...: the run labelled `ours`, which the configured allocator must have served.
run_ours() {
  TREEALLOC_OPTIONS=stats=1${OPTIONS:+,$OPTIONS} launch ours "$@"
  local summary
  local shape="^treealloc: allocator=$TREEALLOC_ALLOC allocations=([0-9]+)( [a-z_]+=[!-~]+)*$"
  summary=$(grep '^treealloc:' "$BATS_TEST_TMPDIR/ours.err") || true
  [[ $summary =~ $shape ]] || fail "expected one summary from $TREEALLOC_ALLOC, got: $summary"
  holds "${BASH_REMATCH[1]} >= $MIN_ALLOCATIONS"
}

same_output() {
  diff -u "$BATS_TEST_TMPDIR/stock.out" "$BATS_TEST_TMPDIR/ours.out"
}

# printed LINE: our run's stdout has that line.
printed() {
  grep -qxF "$1" "$BATS_TEST_TMPDIR/ours.out" ||
    fail "expected '$1' in:" "$(<"$BATS_TEST_TMPDIR/ours.out")"
}

# same_as_stock MODE VARIANT NAME [ARG...]
same_as_stock() {
  local stock ours
  stock=$(program "$1" stock "$3")
  ours=$(program "$1" "$2" "$3")
  run_stock "$stock" "${@:4}"
  run_ours "$ours" "${@:4}"
  same_output
}

# same_on_both_backends VARIANT NAME [ARG...]
same_on_both_backends() {
  same_as_stock native "$@"
  same_as_stock custom "$@"
}

# with_launcher COMMAND...: later programs of this test run through COMMAND.
with_launcher() {
  LAUNCHER=("$@")
}

# with_address_limit KIB: later programs of this test run under `ulimit -v KIB`.
with_address_limit() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  with_launcher bash -c 'ulimit -v "$0" && exec "$@"' "$1"
}
