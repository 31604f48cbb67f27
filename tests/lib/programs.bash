# Builds the programs that tests run. Those of tests/e2e/programs/ can be named without a path.
#
# A VARIANT is a runtime variant such as _tree, or `stock` for the installed runtime.
# A MODE is native, bytecode, custom, complete-exe, native-shared or bytecode-shared.

# Programs are built once for each run of bats, into this folder.
CACHE=$BATS_SUITE_TMPDIR/programs

# compile_c ARG...: runs the configured C compiler. CC may be several words, as in "ccache gcc".
compile_c() {
  local cc
  read -ra cc <<<"$CC"
  "${cc[@]}" "$@"
}

# build_c NAME [FLAG...]: builds the C program on stdin into the test's folder.
build_c() {
  compile_c -xc - -o "$BATS_TEST_TMPDIR/$1" "${@:2}"
}

# tool NAME: builds tests/e2e/programs/NAME.c, and prints the path of the executable.
tool() {
  mkdir -p "$CACHE"
  [[ -e $CACHE/$1 ]] || compile_c -o "$CACHE/$1" "$E2E/programs/$1.c" -ldl >&2 || return
  echo "$CACHE/$1"
}

# link_inputs COMPILER OBJECT_SUFFIX SOURCE: compiles SOURCE, its NAME_stubs.c and the shared test
# modules that it uses into the current folder, unless their objects are there already. Appends the
# objects and the libraries to link to the caller's array `inputs`.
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

# program MODE VARIANT NAME [FLAG...]: builds tests/e2e/programs/NAME.ml, or the file NAME if that
# ends in .ml, and prints the path of the result. With FLAGs for the linker it is linked for this
# test alone; without, later tests reuse it.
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
