# The tests, the benchmarks and the demo.
include $(SRC)/tests/unit/unit.mk

TEST_ENV = TREEALLOC_BUILD=$(call quote,$(CURDIR)/build) TREEALLOC_ALLOC=$(ALLOC) \
  OCAMLOPT=$(call quote,$(OCAMLOPT)) OCAMLC=$(call quote,$(OCAMLC)) CC=$(call quote,$(CC)) \
  PYTHONDONTWRITEBYTECODE=1

.PHONY: test bench demo
test: all $(UNIT_TESTS)
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/e2e \
	  $(wildcard $(addprefix $(SRC)/tests/,preload timer report tune)) \
	  $(if $(filter _tree_check,$(VARIANTS)),$(SRC)/tests/checker) -- $(UNIT_TESTS)

bench: all
	@$(TEST_ENV) python3 $(SRC)/tests/bench/bench.py $(BENCH_FLAGS)

demo: build/lib/libasmrun_tree.a
	@$(TEST_ENV) python3 $(SRC)/tests/bench/demo.py
