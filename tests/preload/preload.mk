# Debian's own OCaml programs under `treealloc run`. `make test` runs the rest of this folder.

.PHONY: test-programs
test-programs: all
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/preload/real --
