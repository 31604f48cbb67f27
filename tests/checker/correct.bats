#!/usr/bin/env bats
# No false alarm: correct programs print under the checker what they print on the stock runtime.

load helpers

# unremarkable "MODE TOOL SOURCE [ARG...]": with and without --stress. SOURCE is relative to tests/.
unremarkable() {
  local words stock ours expected stress
  read -ra words <<<"$1"
  local source=$CHECKER/../${words[2]}.ml
  # shellcheck disable=SC2034 # Jobs that run side by side cannot share their objects.
  local CACHE=$BATS_TEST_TMPDIR
  stock=$(program "${words[0]}" stock "$source")
  ours=$(program "${words[0]}" "$VARIANT" "$source")
  expected=$("$stock" "${words[@]:3}")
  for stress in "${STRESSES[@]}"; do
    check "${words[1]}" "$stress" "$ours" "${words[@]:3}"
    exited 0
    [[ $REPORT != *treealloc:* ]] || refute "expected no report"
    diff <(echo "$expected") <(echo "$output")
  done
}

STRESSES=(-- --stress)

# all_unremarkable "MODE TOOL" FOLDER "NAME [ARG...]"...
all_unremarkable() {
  local items=("${@:3}")
  side_by_side unremarkable "${items[@]/#/$1 $2/}"
}

FEATURES=("churn 4000" marshalling weak_tables memprof threading forking truncation libraries
  "finalisers compact")
MORE_FEATURES=("finalisers sweep" "foreign adopted" growth)
! has_naked_pointers || MORE_FEATURES+=("foreign malloc" "foreign chunk")
if is_ocaml5; then # The others steer OCaml 4's collector.
  FEATURES=("churn 4000" weak_tables memprof threading libraries "finalisers compact"
    ../../checker/programs/collector5)
  MORE_FEATURES=("finalisers sweep")
fi

@test "narrowly legal stubs, lazy values, infix pointers, Bigarray, signals and exceptions" {
  side_by_side unremarkable {native,custom}" "{valgrind,no-valgrind}" checker/programs/legal"
}

@test "results that are untagged or unboxed" {
  STRESSES=(--)
  unremarkable "native no-valgrind checker/programs/numbers"
}

@test "a compaction does not follow what lies in a red zone" {
  STRESSES=(--)
  TREEALLOC_OPTIONS=quarantine_mb=0 unremarkable "native valgrind checker/programs/stale_zone"
}

@test "Stack_overflow" {
  ulimit -s 1024
  ! is_ocaml5 || export OCAMLRUNPARAM=l=128k
  side_by_side unremarkable "native "{valgrind,no-valgrind}" checker/programs/deep" \
    "custom no-valgrind checker/programs/deep"
}

@test "the collector's features, native, without Valgrind" {
  all_unremarkable "native no-valgrind" e2e/programs "${FEATURES[@]}" "${MORE_FEATURES[@]}"
}

@test "the collector's features, bytecode, without Valgrind" {
  full_only
  all_unremarkable "custom no-valgrind" e2e/programs "${FEATURES[@]}" "${MORE_FEATURES[@]}"
}

@test "the collector's features, native, under Valgrind" {
  full_only
  all_unremarkable "native valgrind" e2e/programs "${FEATURES[@]}"
}

@test "the workloads at a hundredth of their size, under Valgrind" {
  full_only
  STRESSES=(--)
  for folder in workloads workloads/extra; do
    while read -r name size; do
      items+=("native valgrind $folder/$name $(((size + 99) / 100))")
    done <"$CHECKER/../$folder/sizes"
  done
  side_by_side unremarkable "${items[@]}"
}

@test "a relinked ocamlopt, under Valgrind" {
  full_only
  cd "$BATS_TEST_TMPDIR"
  "$OCAMLOPT" -I "$TREEALLOC_BUILD/lib" -runtime-variant "$VARIANT" -I +compiler-libs \
    ocamlcommon.cmxa ocamloptcomp.cmxa optmain.cmx -o relinked
  cp "$("$OCAMLOPT" -where)/list.ml" copy.ml
  "$OCAMLOPT" -w -a -c copy.ml
  mv copy.o stock.o
  rm copy.cm[ix]
  check valgrind ./relinked -w -a -c copy.ml
  clean
  cmp stock.o copy.o
}
