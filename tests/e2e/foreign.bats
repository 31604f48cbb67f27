#!/usr/bin/env bats
# C libraries that build OCaml values in memory of their own.

load helpers

setup() {
  needs freelist
}

@test "naked pointers, registered with caml_page_table_add or not" {
  naked_pointers_only
  same_on_both_backends "$VARIANT" foreign malloc
}

@test "a chunk from caml_alloc_for_heap stays outside the heap until it is freed" {
  naked_pointers_only
  same_on_both_backends "$VARIANT" foreign chunk
}

@test "caml_free_for_heap gives the address space back" {
  naked_pointers_only
  with_address_limit 65536
  same_as_stock native "$VARIANT" foreign chunk
}

@test "caml_add_to_heap takes a filled chunk in each phase" {
  same_on_both_backends "$VARIANT" foreign adopted
}

@test "a hook for roots gets the runtime's copier, and a chunk may be freed before it is added" {
  same_on_both_backends "$VARIANT" internals
}
