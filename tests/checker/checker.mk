# All of the checker's tests. `make test` runs a sample of the slow ones.

.PHONY: test-checker
test-checker: all
	@$(TEST_ENV) TREEALLOC_TEST_FULL=1 $(SRC)/tests/run $(SRC)/tests/checker --
