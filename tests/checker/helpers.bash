# Builds the checker's test programs and the cases of stub-bugs/.
#
# By default the tests try a sample of the slow combinations; TREEALLOC_TEST_FULL=1 tries them all.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/findings.bash
source "$TOP/tests/lib/findings.bash"
# shellcheck source=../lib/parallel.bash
source "$TOP/tests/lib/parallel.bash"

CHECKER=$TOP/tests/checker

is_full() {
  [[ ${TREEALLOC_TEST_FULL:-0} == 1 ]]
}

full_only() {
  is_full || skip "make test-checker runs this"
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
