# Builds the checker's test programs and the cases of stub-bugs/ and field-bugs/.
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

# case_source CASE: prints that case's folder.
case_source() {
  echo "$CHECKER"/*-bugs/"$1"
}

# compile_stubs FOLDER faulty|fixed
compile_stubs() {
  if [[ -e $1/stubs.cpp ]]; then
    c++ -g -O2 -fPIC -I "$("$OCAMLOPT" -where)" "-D${2^^}" -c "$1/stubs.cpp"
  else
    "$OCAMLOPT" -ccopt "-D${2^^}" -c "$1/stubs.c"
  fi
}

# case_program CASE native|bytecode faulty|fixed: prints the path of that case, built.
case_program() (
  local source folder=$CACHE/cases/$1 target=$2-$3 inputs=() libraries=()
  source=$(case_source "$1")
  local compiler=$OCAMLOPT suffix=cmx flags=(-I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT")
  [[ $2 == native ]] || compiler=$OCAMLC suffix=cmo flags+=(-custom)
  [[ ! -e $source/stubs.cpp ]] || libraries=(-cclib -lstdc++)
  mkdir -p "$folder" && cd "$folder" || exit
  if [[ ! -e $3.o ]]; then
    compile_stubs "$source" "$3" >&2 && mv stubs.o "$3.o" || exit
  fi
  if [[ ! -e $target ]]; then
    link_inputs "$compiler" "$suffix" "$source/main.ml" >&2 || exit
    "$compiler" "${flags[@]}" "${inputs[@]}" "$3.o" "${libraries[@]}" -o "$target" >&2 || exit
  fi
  echo "$folder/$target"
)
