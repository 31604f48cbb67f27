# OCaml's own test suite, on the compiler that `make compiler` builds.

build/testsuite/witness.so: $(SRC)/tests/suite/witness.c config.mk
	$(call SAY,CC)
	$Q$(CC) $(BASE_FLAGS) $(WARNINGS) $(CFLAGS) -shared -fPIC $< -o $@

.PHONY: testsuite
testsuite: compiler-settings build/testsuite/witness.so | $(filter compiler,$(GOALS))
	$Q$(BUILD_COMPILER) _tree_check
	$Qset -f; PYTHONDONTWRITEBYTECODE=1 python3 $(SRC)/tests/suite/suite.py $(COMPILER_ALLOC) \
	  $(TESTSUITE_FOLDERS)
