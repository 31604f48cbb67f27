# The fuzzers. A harness NAME adds itself to FUZZ_HARNESSES, has a corpus in fuzz/NAME/corpus/, and
# has rules for build/fuzz/NAME-afl and for build/fuzz/NAME-replay, which takes [--steps] FILE...
# Another build of it, called NAME-BUILD, shares that corpus.

FUZZ_SECONDS ?= 60
FUZZ_REPLAY := $(SRC)/fuzz/runner/replay
FUZZ_HARNESSES :=
include $(SRC)/fuzz/freelist/freelist.mk
include $(SRC)/fuzz/program/program.mk

FUZZ_REPLAY_GOALS := $(FUZZ_HARNESSES:%=fuzz-replay-%)
.PHONY: fuzz fuzz-replay $(FUZZ_REPLAY_GOALS) fuzz-faults fuzz-test-runner

fuzz: $(FUZZ_HARNESSES:%=build/fuzz/%-afl) $(FUZZ_HARNESSES:%=build/fuzz/%-replay)
	$Q$(SRC)/fuzz/runner/run $(call quote,$(FUZZ_SECONDS)) build/fuzz $(SRC)/fuzz $(FUZZ_HARNESSES)

fuzz-replay: $(FUZZ_REPLAY_GOALS)
$(FUZZ_REPLAY_GOALS): fuzz-replay-%: build/fuzz/%-replay
	$Q$(FUZZ_REPLAY) $< $(SRC)/fuzz/$(firstword $(subst -, ,$*))/corpus/*

fuzz-faults:
	$QPYTHONDONTWRITEBYTECODE=1 python3 $(SRC)/fuzz/faults/plant.py $(FAULT_FLAGS)

fuzz-test-runner:
	$QFUZZ_CC=$(call quote,$(FUZZ_CC)) bats $(SRC)/fuzz/runner/runner.bats
