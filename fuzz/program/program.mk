# The harness that runs its input as a program in the real runtime.
include $(SRC)/fuzz/flavours.mk

PROGRAM_DIR := build/obj/program
PROGRAM_MODULES := host custom shadow pattern value verify finalisers slots steps harness
PROGRAM_INPUTS := $(PROGRAM_DIR)/harness.cmxa $(call objects,plain,$(call sources,fuzz/program))
PROGRAM_LINK = $(call quote,$(OCAMLOPT)) -ccopt -Wl,--wrap=caml_executable_name \
  $(PROGRAM_INPUTS) -o $@

# A stub is declared to OCaml, not to C, so it has no prototype to find.
build/obj/plain/fuzz/program/%_stubs.o: WARNINGS += -Wno-missing-prototypes

# ocamlopt writes its objects beside their sources.
$(PROGRAM_DIR)/harness.cmxa: $(PROGRAM_MODULES:%=$(SRC)/fuzz/program/%.ml) config.mk
	$(call SAY,OCAML)
	$Qcp -f $(filter %.ml,$^) $(@D)
	$Qcd $(@D) && $(call quote,$(OCAMLOPT)) -a -linkall -g -w +a-4-40-41-42-44-45-70 \
	  $(PROGRAM_MODULES:=.ml) -o $(@F)

# Coverage comes from our own C, which is the code under test. The collector is OCaml's, as shipped.
FLAVOUR_traced = AFL_QUIET=1 $(FUZZ_CC) $(BASE_FLAGS) $(WARNINGS) -fvisibility=hidden -O2 -g -fPIE \
  -MMD -MP
$(eval $(call flavour_rule,traced))

build/obj/traced/treealloc.o: $(call objects,traced,$(RUNTIME_SOURCES))
	$(link_privately)

# The archives are put together as the products are.
build/obj/traced/libasmrun_tree.a: .ocamllib/libasmrun.a build/obj/traced/treealloc.o \
  $(REDIRECTS) $(RELEASE_REDIRECTS) $(MAKE_ARCHIVE)
	$(make_archive)

build/obj/traced/libasmrun.a: .ocamllib/libasmrun.a build/obj/traced/treealloc.o $(REDIRECTS) \
  $(MAKE_ARCHIVE) $(GATHER_CODE)
	$(make_archive)
	$Q$(TOOLS) $(GATHER_CODE) treealloc_runtime $@

# The checker is not traced: it takes most of the time, and its branches follow the heap's size.
build/obj/traced/libasmrun_tree_check.a: build/obj/traced/libasmrun.a \
  build/obj/pie/treealloc_check.o $(call check_redirects,) $(call check_redirects,asmrun.) \
  $(MAKE_ARCHIVE)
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
$(if $(filter _tree_check,$(VARIANTS)),$(eval $(call program_rules,program,_tree_check)))
# Only the release build promotes with the allocator inlined.
$(eval $(call program_rules,program-tree,_tree))

# OCaml's own runtime: an input that fails here too shows a fault in the harness or in OCaml.
build/fuzz/program-stock-replay: $(PROGRAM_INPUTS)
	$(call SAY,LD)
	$Q$(PROGRAM_LINK)

.PHONY: fuzz-replay-program-stock
fuzz-replay: fuzz-replay-program-stock
fuzz-replay-program-stock: build/fuzz/program-stock-replay
	$Q$(FUZZ_REPLAY) $< $(SRC)/fuzz/program/corpus/*

.PHONY: fuzz-faults-program
fuzz-faults-program:
	$Qbats $(SRC)/fuzz/program/faults.bats
