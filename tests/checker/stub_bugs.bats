#!/usr/bin/env bats
# Each case of stub-bugs/ and field-bugs/ against the table in `expected`, and each fixed case
# against silence.
#
# A case is main.ml, stubs.c or stubs.cpp, which is correct with -DFIXED, and `about`. That gives the
# fault, the function to blame and, if only --stress exposes the fault, the word `latent`. It may list
# several functions, with commas, of which any will do.

load helpers

COLUMNS_OF_TABLE=("native valgrind" "native no-valgrind" "bytecode valgrind" "bytecode no-valgrind")

# The table for this OCaml: a later row takes the place of an earlier.
setup_file() {
  local files=("$CHECKER/expected")
  has_naked_pointers || files+=("$CHECKER/expected.nnp")
  ! is_ocaml5 || files+=("$CHECKER/expected.ocaml5")
  awk '/^[a-z]/ { rows[$1] = $0 } END { for (name in rows) print rows[name] }' "${files[@]}" |
    sort >"$BATS_FILE_TMPDIR/table"
}

table() {
  cat "$BATS_FILE_TMPDIR/table"
}

# is_sampled CASE COLUMN ONE_IN: a fixed choice, which differs from column to column.
is_sampled() {
  local sum one_in=$3
  is_full && return
  [[ ! -d $CHECKER/field-bugs/$1 ]] || one_in=$((2 * one_in))
  read -r sum _ < <(cksum <<<"$1")
  (((sum + $2) % one_in == 0))
}

# faulty_cell CASE COLUMN
faulty_cell() {
  local backend tool row function path
  read -r backend tool <<<"${COLUMNS_OF_TABLE[$2]}"
  read -ra row < <(table | grep "^$1 ")
  read -r _ function _ <"$(case_source "$1")/about"
  function="?(Main.)@(${function//,/|})"
  local cell=${row[$2 + 2]}
  path=$(case_program "$1" "$backend" faulty)
  check "$tool" --stress -- "$path"
  if [[ $cell == not-caught ]]; then
    ((status != 99)) || refute "the table says that this is not caught"
    return
  fi
  local kinds=${cell%\*} kind=${REPORT#treealloc: }
  kind=${kind%%:*}
  [[ ,$kinds, == *,"$kind",* ]] || kind=$kinds
  found "$kind"
  says '^replay: .*--seed [0-9]+'
  if [[ $cell == *\* ]]; then
    [[ $REPORT != *faulty\ function:\ $function\ * ]] || refute "the table says: not named"
  else
    blames "$function"
  fi
}

# fixed_cell CASE COLUMN. Valgrind is slow to start, so only the run under stress uses it.
fixed_cell() {
  local backend tool path calm
  read -r backend tool <<<"${COLUMNS_OF_TABLE[$2]}"
  path=$(case_program "$1" "$backend" fixed)
  check no-valgrind -- "$path"
  clean
  calm=$output
  check "$tool" --stress -- "$path"
  clean
  [[ -n $output && $output == "$calm" ]] || refute "printed '$output', and '$calm' without stress"
}

one_cell() {
  "${form}_cell" "$1" "$column"
}

# try_column faulty|fixed COLUMN ONE_IN
try_column() {
  local form=$1 column=$2 name names=()
  for name in $(table | awk '$3 != "-" { print $1 }'); do
    if is_sampled "$name" "$2" "$3"; then names+=("$name"); fi
  done
  side_by_side one_cell "${names[@]}"
}

@test "the table has one row for each case" {
  diff <(table | cut -d ' ' -f 1 | sort) <(find "$CHECKER"/*-bugs -mindepth 1 -maxdepth 1 -printf '%f\n' | sort)
  table | awk 'NF != 6 { print; exit 1 }'
}

@test "the manual has the table's rows" {
  local row
  while read -r row; do
    grep -qE "$row" "$CHECKER/../../docs/findings.md" || fail "no row like $row"
  done < <(table | awk '$3 != "-" {
    row = "^. `" $1 "` . [a-z-]+ . " $2
    for (i = 3; i <= NF; i++)
      row = row " . " ($i == "not-caught" ? "not caught" : $i ~ /\*$/ ? "caught" : "named")
    print row " .$" }')
}

@test "faulty stubs, native, under Valgrind" {
  try_column faulty 0 5
}

@test "faulty stubs, native, without Valgrind" {
  try_column faulty 1 1
}

@test "faulty stubs, bytecode, under Valgrind" {
  try_column faulty 2 16
}

@test "faulty stubs, bytecode, without Valgrind" {
  try_column faulty 3 4
}

@test "fixed stubs, native, under Valgrind" {
  try_column fixed 0 12
}

@test "fixed stubs, native, without Valgrind" {
  try_column fixed 1 2
}

@test "fixed stubs, bytecode, under Valgrind" {
  try_column fixed 2 24
}

@test "fixed stubs, bytecode, without Valgrind" {
  try_column fixed 3 8
}
