# The fuzzers. A harness NAME adds itself to FUZZ_HARNESSES, has a corpus in fuzz/NAME/corpus/, and
# has rules for build/fuzz/NAME-afl and for build/fuzz/NAME-replay, which takes [--steps] FILE...
# Another build of it, called NAME-BUILD, shares that corpus.

FUZZ_SECONDS ?= 60
FUZZ_REPLAY := $(SRC)/fuzz/runner/replay
FUZZ_HARNESSES :=
REPLAY_MAIN := fuzz/driver/replay.c
MODEL_SOURCES := $(call sources,fuzz/model checker/invariants)

## The harness that drives the free-list interface, over the tree and over the runtime's best-fit.

FUZZ_HARNESSES += $(call can,freelist)

FREELIST_HARNESS := fuzz/driver/driver.c $(call sources,fuzz/freelist)
# The stand-in for the runtime has no mark stack. The program harness covers our marker.
FREELIST_TREE := $(FREELIST_HARNESS) fuzz/freelist/subjects/tree.c $(ALLOC_SOURCES) \
  $(filter-out %/marker.c %/barrier.c,$(call sources,integration/ocaml4/tree alloc/options))
FREELIST_BEST_FIT := $(FREELIST_HARNESS) fuzz/freelist/subjects/best_fit.c
FREELIST_LINK = $(LDFLAGS) -Wl,--wrap=mmap,--wrap=munmap,--wrap=getrusage $^ -o $@

# The model takes most of the time, and its branches say nothing of the allocator's. So the fuzzer
# has it without instrumentation; the replay has it with the sanitizers.
build/fuzz/freelist-afl: $(call objects,afl,$(FREELIST_TREE)) $(call objects,plain,$(MODEL_SOURCES))
	$(call SAY,LD)
	$QAFL_QUIET=1 $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(FREELIST_LINK)

build/fuzz/freelist-replay: \
  $(call objects,sanitized,$(REPLAY_MAIN) $(FREELIST_TREE) $(MODEL_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(FREELIST_LINK)

build/coverage/freelist-replay: \
  $(call objects,covered,$(REPLAY_MAIN) $(FREELIST_TREE) $(MODEL_SOURCES))
	$(call SAY,LD)
	$Q$(CC) --coverage $(FREELIST_LINK)

build/obj/stock-freelist.o: .ocamllib/libasmrun.a config.mk
	$(call SAY,AR)
	$Q$(AR) p $< "$$($(AR) t $< | grep '^freelist\.')" >$@

build/fuzz/best-fit-replay: build/obj/stock-freelist.o \
  $(call objects,sanitized,$(REPLAY_MAIN) $(FREELIST_BEST_FIT) $(MODEL_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(FREELIST_LINK)

.PHONY: fuzz-replay-best-fit
fuzz-replay: $(if $(call can,freelist),fuzz-replay-best-fit)
fuzz-replay-best-fit: build/fuzz/best-fit-replay
	$Q$(FUZZ_REPLAY) $< $(SRC)/fuzz/freelist/corpus/*

## The harness that drives the heaps of OCaml 5's domains. It needs nothing of OCaml.

FUZZ_HARNESSES += domains

DOMAINS_MODEL := $(call sources,fuzz/domains/model checker/invariants checker/invariants/domains)
DOMAINS_HARNESS := fuzz/driver/driver.c $(call sources,fuzz/domains) $(ALLOC_SOURCES) \
  $(DOMAINS_SOURCES)
DOMAINS_LINK = $(LDFLAGS) -pthread -Wl,--wrap=mmap,--wrap=munmap,--wrap=madvise \
  -Wl,--wrap=clock_gettime,--wrap=getrusage,--wrap=mincore $^ -o $@

build/fuzz/domains-afl: $(call objects,afl,$(DOMAINS_HARNESS)) $(call objects,plain,$(DOMAINS_MODEL))
	$(call SAY,LD)
	$QAFL_QUIET=1 $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(DOMAINS_LINK)

build/fuzz/domains-replay: \
  $(call objects,sanitized,$(REPLAY_MAIN) $(DOMAINS_HARNESS) $(DOMAINS_MODEL))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(DOMAINS_LINK)

build/coverage/domains-replay: \
  $(call objects,covered,$(REPLAY_MAIN) $(DOMAINS_HARNESS) $(DOMAINS_MODEL))
	$(call SAY,LD)
	$Q$(CC) --coverage $(DOMAINS_LINK)

## The harness that runs its input as a program in the real runtime.

PROGRAM_DIR := build/obj/program
PROGRAM_MODULES := host $(FAMILY)/family custom shadow pattern value verify finalisers slots steps \
  $(FAMILY)/family_steps harness
PROGRAM_INPUTS := $(PROGRAM_DIR)/harness.cmxa \
  $(call objects,plain,$(call sources,fuzz/program fuzz/program/$(FAMILY)))
PROGRAM_LINK = $(call quote,$(OCAMLOPT)) -ccopt -Wl,--wrap=caml_executable_name \
  $(PROGRAM_INPUTS) -o $@

# A stub is declared to OCaml, not to C, so it has no prototype to find.
build/obj/plain/fuzz/program/%_stubs.o: WARNINGS += -Wno-missing-prototypes

# ocamlopt writes its objects beside their sources.
$(PROGRAM_DIR)/harness.cmxa: $(PROGRAM_MODULES:%=$(SRC)/fuzz/program/%.ml) config.mk
	$(call SAY,OCAML)
	$Qcp -f $(filter %.ml,$^) $(@D)
	$Qcd $(@D) && $(call quote,$(OCAMLOPT)) -a -linkall -g -w +a-4-40-41-42-44-45-70 \
	  $(notdir $(PROGRAM_MODULES:=.ml)) -o $(@F)

# Coverage comes from our own C, which is the code under test. The collector is OCaml's, as shipped.
build/obj/traced/treealloc.o: $(call objects,traced,$(ALLOCATOR_SOURCES))
	$(link_privately)

# The archives are put together as the products are.
build/obj/traced/libasmrun_tree.a: .ocamllib/libasmrun.a build/obj/traced/treealloc.o \
  $(REDIRECTS) $(SHORTCUT_REDIRECTS) $(MAKE_ARCHIVE)
	$(make_archive)

build/obj/traced/libasmrun.a: .ocamllib/libasmrun.a build/obj/traced/treealloc.o $(REDIRECTS) \
  $(MAKE_ARCHIVE) $(GATHER_CODE)
	$(make_archive)
	$Q$(TOOLS) $(GATHER_CODE) treealloc_runtime $@

# The checker is not traced: it takes most of the time, and its branches follow the heap's size.
build/obj/traced/libasmrun_tree_check.a: build/obj/traced/libasmrun.a \
  build/obj/pie/treealloc_checker.o $(call redirects_of,checker,) \
  $(call redirects_of,checker/$(ALLOC),) $(call redirects_of,checker,asmrun.) $(MAKE_ARCHIVE)
	$(make_archive)

# $1 names the harness, and $2 its runtime variant.
define program_rules
FUZZ_HARNESSES += $1

build/fuzz/$1-afl: $(PROGRAM_INPUTS) build/obj/traced/libasmrun$2.a
	$$(call SAY,LD)
	$$QAFL_QUIET=1 $$(PROGRAM_LINK) -cc $$(call quote,$$(FUZZ_CC)) -I build/obj/traced \
	  -runtime-variant $2

build/fuzz/$1-replay: $(PROGRAM_INPUTS) build/lib/libasmrun$2.a
	$$(call SAY,LD)
	$$Q$$(PROGRAM_LINK) -I build/lib -runtime-variant $2
endef
$(if $(and $(call can,tree),$(filter _tree_check,$(VARIANTS))), \
  $(eval $(call program_rules,program,_tree_check)))
# Only _tree promotes with the allocator inlined.
$(if $(call can,tree),$(eval $(call program_rules,program-tree,_tree)))

# OCaml's own runtime: an input that fails here too shows a fault in the harness or in OCaml.
build/fuzz/program-stock-replay: $(PROGRAM_INPUTS)
	$(call SAY,LD)
	$Q$(PROGRAM_LINK)

.PHONY: fuzz-replay-program-stock
fuzz-replay: fuzz-replay-program-stock
fuzz-replay-program-stock: build/fuzz/program-stock-replay
	$Q$(FUZZ_REPLAY) $< $(SRC)/fuzz/program/corpus/*

.PHONY: fuzz-faults-program
fuzz-faults-program: fuzz-faults-apply
	$QFAMILY=$(FAMILY) bats $(SRC)/fuzz/program/faults.bats

## The goals.

FUZZ_REPLAY_GOALS := $(FUZZ_HARNESSES:%=fuzz-replay-%)
.PHONY: fuzz fuzz-replay $(FUZZ_REPLAY_GOALS) fuzz-faults-apply fuzz-faults fuzz-test-runner

fuzz: $(FUZZ_HARNESSES:%=build/fuzz/%-afl) $(FUZZ_HARNESSES:%=build/fuzz/%-replay)
	$Q$(SRC)/fuzz/runner/run $(call quote,$(FUZZ_SECONDS)) build/fuzz $(SRC)/fuzz $(FUZZ_HARNESSES)

fuzz-replay: $(FUZZ_REPLAY_GOALS)
$(FUZZ_REPLAY_GOALS): fuzz-replay-%: build/fuzz/%-replay
	$Q$(FUZZ_REPLAY) $< $(SRC)/fuzz/$(firstword $(subst -, ,$*))/corpus/*

# Finding the planted faults takes minutes. This takes seconds, so CI can notice one that a change to
# the source has made stale.
fuzz-faults-apply:
	$Qpython3 -B $(SRC)/fuzz/faults/apply.py $(SRC) --family $(FAMILY) --check $(CC) $(BASE_FLAGS)

fuzz-faults: fuzz-faults-apply
	$QPYTHONDONTWRITEBYTECODE=1 python3 $(SRC)/fuzz/faults/plant.py $(FAULT_FLAGS)

fuzz-test-runner:
	$QFUZZ_CC=$(call quote,$(FUZZ_CC)) bats $(SRC)/fuzz/runner/runner.bats
