# Failing memory, a very large heap, and a long run. They are for the tree allocator on OCaml 4.
SOAK_SECONDS ?= 600

.PHONY: test-faults test-large-heap soak
test-faults: all
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/load/faults.bats --

test-large-heap: build/lib/libasmrun_tree.a
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/load/large_heap.bats --

soak: build/lib/libasmrun_tree.a
	@$(TEST_ENV) SOAK_SECONDS=$(call quote,$(SOAK_SECONDS)) \
	  $(SRC)/tests/run $(SRC)/tests/load/soak.bats --
