# The unit tests, and the coverage of alloc/ by them and by the fuzzer's corpus.
include $(SRC)/fuzz/flavours.mk

UNIT_NAMES := $(patsubst tests/unit/%.c,%,$(filter %_test.c,$(call sources,tests/unit)))
UNIT_SOURCES := $(filter-out %_test.c,$(call sources,tests/unit)) $(MODEL_SOURCES) $(ALLOC_SOURCES) \
  checker/demangle.c
UNIT_TESTS := $(addprefix build/unit/,$(UNIT_NAMES))
UNIT_LIBRARIES := -Wl,--wrap=mmap,--wrap=munmap,--wrap=madvise -lcmocka
COVERED_TESTS := $(addprefix build/coverage/,$(UNIT_NAMES))

$(UNIT_TESTS): build/unit/%: build/obj/sanitized/tests/unit/%.o \
  $(call objects,sanitized,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(LDFLAGS) $^ $(UNIT_LIBRARIES) -o $@

$(COVERED_TESTS): build/coverage/%: build/obj/covered/tests/unit/%.o \
  $(call objects,covered,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(CC) --coverage $(LDFLAGS) $^ $(UNIT_LIBRARIES) -o $@

AARCH64_CC ?= aarch64-linux-gnu-gcc
AARCH64_TESTS := $(addprefix build/aarch64/,$(UNIT_NAMES))
FLAVOUR_aarch64 = $(AARCH64_CC) $(BASE_FLAGS) $(WARNINGS) -Werror -O2 -g -MMD -MP
$(eval $(call flavour_rule,aarch64))

$(AARCH64_TESTS): build/aarch64/%: build/obj/aarch64/tests/unit/%.o \
  $(call objects,aarch64,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(AARCH64_CC) $^ $(UNIT_LIBRARIES) -o $@

.PHONY: test-aarch64
test-aarch64: $(AARCH64_TESTS)
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/unit/aarch64.bats --

GCOV ?= gcov
LEAST_COVERAGE := 98

# fuzz/freelist/freelist.mk has the rule for the harness.
.PHONY: coverage
coverage: $(COVERED_TESTS) build/coverage/freelist-replay
	$Qfind build/obj/covered -name '*.gcda' -delete
	$Qfor test in $(COVERED_TESTS); do $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; done
	$Qbuild/coverage/freelist-replay $(SRC)/fuzz/freelist/corpus/*
	$Qfind build/obj/covered -name '*.gcda' -exec $(GCOV) --branch-probabilities --json-format \
	  --stdout {} + >build/coverage/gcov.json
	$Qpython3 $(SRC)/tests/unit/coverage.py $(SRC)/alloc $(LEAST_COVERAGE) <build/coverage/gcov.json
