# Debian's own OCaml programs under `treealloc run`. `make test` runs the rest of this folder.

.PHONY: test-programs
test-programs: all
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/preload/real --

# The statistics of `treealloc tune`.
build/unit/front_test: $(call objects,sanitized,tests/tune/front_test.c \
  $(addprefix integration/command/tune/,candidate.c front.c))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(LDFLAGS) $^ -lcmocka -o $@

UNIT_TESTS += build/unit/front_test
test: build/unit/front_test
