#!/usr/bin/env bats
# Each way to put a program on our runtime.

load helpers

can tree || VARIANT=_tree_check

@test "native code" {
  same_as_stock native "$VARIANT" churn
}

@test "plain bytecode starts our interpreter" {
  same_as_stock bytecode "$VARIANT" churn
}

@test "bytecode with -custom" {
  same_as_stock custom "$VARIANT" churn
}

@test "bytecode with -output-complete-exe" {
  same_as_stock complete-exe "$VARIANT" churn
}

@test "existing bytecode that loads unix and str runs under our interpreter" {
  bytecode=$(program bytecode stock libraries)
  run_stock "$bytecode"
  run_ours "$TREEALLOC_BUILD/bin/ocamlrun$VARIANT" "$bytecode"
  same_output
}

@test "a C program loads native code from a shared object" {
  with_launcher "$(tool host)" caml_startup
  same_as_stock native-shared "$VARIANT" finalisers sweep
}

@test "a C program loads bytecode from a shared object" {
  with_launcher "$(tool host)" caml_startup
  same_as_stock bytecode-shared "$VARIANT" finalisers sweep
}

@test "OCAMLPARAM selects the runtime with no change to the command" {
  for mode in native bytecode custom; do
    run_stock "$(program "$mode" stock churn)" 8000
    ours=$(OCAMLPARAM="_,runtime-variant=$VARIANT,I=$TREEALLOC_BUILD/lib" \
      program "$mode" stock churn -g)
    run_ours "$ours" 8000
    same_output
  done
}
