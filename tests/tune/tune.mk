# The statistics of `treealloc tune`.

build/unit/front_test: $(call objects,sanitized,tests/tune/front_test.c \
  $(addprefix command/tune/,candidate.c front.c))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(LDFLAGS) $^ -lcmocka -o $@

UNIT_TESTS += build/unit/front_test
test: build/unit/front_test
