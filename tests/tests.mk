# The tests, the benchmarks and the demo.
include $(SRC)/tests/unit/unit.mk
include $(SRC)/tests/suite/suite.mk

TEST_ENV = TREEALLOC_BUILD=$(call quote,$(CURDIR)/build) TREEALLOC_ALLOC=$(ALLOC) \
  OCAMLOPT=$(call quote,$(OCAMLOPT)) OCAMLC=$(call quote,$(OCAMLC)) CC=$(call quote,$(CC)) \
  PYTHONDONTWRITEBYTECODE=1

# OCaml 5 has no allocator of ours to test from end to end.
E2E_TESTS := $(if $(filter ocaml4,$(FAMILY)),e2e suite,$(patsubst %,e2e/%.bats,configure install linking origin))
BATS_TESTS := $(if $(filter _tree_check,$(VARIANTS)),checker) $(E2E_TESTS) preload timer report tune \
  $(EXTRA_TESTS)

MATRIX := $(foreach version,4.13.1 4.14.2 5.3.0,$(version)/gcc $(version)/clang) 4.13.1+nnp/gcc

.PHONY: test test-matrix bench demo
test: all $(UNIT_TESTS)
	@$(TEST_ENV) $(SRC)/tests/run $(addprefix $(SRC)/tests/,$(BATS_TESTS)) -- $(UNIT_TESTS)

test-matrix:
	@$(SRC)/tests/matrix/run $(MATRIX)

bench: all
	@$(TEST_ENV) python3 $(SRC)/tests/bench/bench.py $(BENCH_FLAGS)

ifeq ($(FAMILY),ocaml4)
demo: build/lib/libasmrun_tree.a
	@$(TEST_ENV) python3 $(SRC)/tests/bench/demo.py
else
demo: build/lib/libasmrun_tree_check.a build/bin/treealloc
	@mkdir -p build/demo && cp $(SRC)/tests/checker/stub-bugs/field_eval_order/*.[cm]* build/demo
	@echo "OCaml 5 keeps its own allocator, so this shows the checker, on build/demo/stubs.c."
	@cd build/demo && $(call quote,$(OCAMLOPT)) -g -I ../lib -runtime-variant _tree_check stubs.c main.ml
	@build/bin/treealloc check --stress build/demo/a.out; [ $$? = 99 ]
endif
