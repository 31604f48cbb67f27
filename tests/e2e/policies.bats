#!/usr/bin/env bats
# Whatever allocation policy a program asks for, our allocator goes on serving it.

load helpers

setup() {
  needs freelist
}

@test "Gc.set switches between policies 0, 1 and 2" {
  MIN_ALLOCATIONS=60000 same_on_both_backends "$VARIANT" policies 0 1 2
  printed "now policy 1, compacts: true then false"
}

@test "OCAMLRUNPARAM starts with policy 0, 1 or 2" {
  for policy in 0 1 2; do
    OCAMLRUNPARAM=a=$policy MIN_ALLOCATIONS=20000 \
      same_as_stock native "$VARIANT" policies "$policy"
    printed "starts with policy $policy"
    printed "now policy $policy, compacts: false then false"
  done
}

# The stock runtime turns a number that it does not know into 2, so its run with policy 1 is the
# model for ours with any other.
same_as_policy_1() {
  sed "s/policy 1\b/policy $1/" "$BATS_TEST_TMPDIR/stock.out" |
    diff -u - "$BATS_TEST_TMPDIR/ours.out"
}

@test "Gc.set keeps policies 3 and 99 as given" {
  tree_only
  run_stock "$(program native stock policies)" 1
  for policy in 3 99; do
    MIN_ALLOCATIONS=20000 run_ours "$(program native "$VARIANT" policies)" "$policy"
    same_as_policy_1 "$policy"
  done
}

@test "OCAMLRUNPARAM keeps policies 3 and 99 as given" {
  tree_only
  ours=$(program native "$VARIANT" policies)
  stock=$(program native stock policies)
  OCAMLRUNPARAM=a=1 run_stock "$stock" 1
  for policy in 3 99; do
    OCAMLRUNPARAM=a=$policy MIN_ALLOCATIONS=20000 run_ours "$ours" "$policy"
    same_as_policy_1 "$policy"
  done
}
