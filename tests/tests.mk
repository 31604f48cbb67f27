# The tests, the benchmarks and the demo.
include $(SRC)/tests/unit/unit.mk

TEST_ENV = TREEALLOC_BUILD=$(call quote,$(CURDIR)/build) TREEALLOC_ALLOC=$(ALLOC) \
  OCAMLOPT=$(call quote,$(OCAMLOPT)) OCAMLC=$(call quote,$(OCAMLC)) CC=$(call quote,$(CC)) \
  PYTHONDONTWRITEBYTECODE=1

# OCaml 5 has no allocator of ours to test from end to end.
E2E_TESTS := $(if $(filter ocaml4,$(FAMILY)),e2e,e2e/configure.bats e2e/install.bats e2e/linking.bats)
BATS_TESTS := $(if $(filter _tree_check,$(VARIANTS)),checker) $(E2E_TESTS) preload timer report tune

.PHONY: test bench demo
test: all $(UNIT_TESTS)
	@$(TEST_ENV) $(SRC)/tests/run $(addprefix $(SRC)/tests/,$(BATS_TESTS)) -- $(UNIT_TESTS)

bench: all
	@$(TEST_ENV) python3 $(SRC)/tests/bench/bench.py $(BENCH_FLAGS)

demo: build/lib/libasmrun_tree.a
	@$(TEST_ENV) python3 $(SRC)/tests/bench/demo.py
