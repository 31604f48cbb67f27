# The unit tests, and the coverage of alloc/ by them and by the fuzzer's corpus.
include $(SRC)/fuzz/flavours.mk

UNIT_NAMES := $(patsubst tests/unit/%.c,%,$(filter %_test.c,$(call sources,tests/unit)))
UNIT_SOURCES := $(filter-out %_test.c,$(call sources,tests/unit)) $(MODEL_SOURCES) $(ALLOC_SOURCES)
UNIT_TESTS := $(addprefix build/unit/,$(UNIT_NAMES))
COVERED_TESTS := $(addprefix build/coverage/,$(UNIT_NAMES))

$(UNIT_TESTS): build/unit/%: build/obj/sanitized/tests/unit/%.o \
  $(call objects,sanitized,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(LDFLAGS) $^ -lcmocka -o $@

$(COVERED_TESTS): build/coverage/%: build/obj/covered/tests/unit/%.o \
  $(call objects,covered,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(CC) --coverage $(LDFLAGS) $^ -lcmocka -o $@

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
