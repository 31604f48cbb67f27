# The harness that drives the free-list interface, over the tree and over the runtime's best-fit.
include $(SRC)/fuzz/flavours.mk

FUZZ_HARNESSES += freelist

FREELIST_MAIN := fuzz/freelist/replay.c
FREELIST_HARNESS := $(filter-out $(FREELIST_MAIN),$(call sources,fuzz/freelist))
FREELIST_TREE := $(FREELIST_HARNESS) fuzz/freelist/subjects/tree.c $(ALLOC_SOURCES) \
  $(call sources,integration/ocaml4/tree alloc/options)
FREELIST_BEST_FIT := $(FREELIST_HARNESS) fuzz/freelist/subjects/best_fit.c
FREELIST_LINK = $(LDFLAGS) -Wl,--wrap=mmap,--wrap=munmap $^ -o $@

# The model takes most of the time, and its branches say nothing of the allocator's. So the fuzzer
# has it without instrumentation; the replay has it with the sanitizers.
build/fuzz/freelist-afl: $(call objects,afl,$(FREELIST_TREE)) $(call objects,plain,$(MODEL_SOURCES))
	$(call SAY,LD)
	$QAFL_QUIET=1 $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(FREELIST_LINK)

build/fuzz/freelist-replay: \
  $(call objects,sanitized,$(FREELIST_MAIN) $(FREELIST_TREE) $(MODEL_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(FREELIST_LINK)

build/coverage/freelist-replay: \
  $(call objects,covered,$(FREELIST_MAIN) $(FREELIST_TREE) $(MODEL_SOURCES))
	$(call SAY,LD)
	$Q$(CC) --coverage $(FREELIST_LINK)

build/obj/stock-freelist.o: .ocamllib/libasmrun.a config.mk
	$(call SAY,AR)
	$Q$(AR) p $< "$$($(AR) t $< | grep '^freelist\.')" >$@

build/fuzz/best-fit-replay: build/obj/stock-freelist.o \
  $(call objects,sanitized,$(FREELIST_MAIN) $(FREELIST_BEST_FIT) $(MODEL_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(FREELIST_LINK)

.PHONY: fuzz-replay-best-fit
fuzz-replay: fuzz-replay-best-fit
fuzz-replay-best-fit: build/fuzz/best-fit-replay
	$Q$(FUZZ_REPLAY) $< $(SRC)/fuzz/freelist/corpus/*
