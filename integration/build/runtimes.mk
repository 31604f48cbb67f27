# What `make` builds to run inside OCaml programs: the runtime's archives with our code in them, the
# bytecode interpreters, and the modules that are preloaded into unmodified programs.

## The archives.

MAKE_ARCHIVE := $(SRC)/integration/build/make-archive
GATHER_CODE := $(SRC)/integration/build/gather-code

ALLOC_SOURCES := $(call sources,alloc)
DOMAINS_SOURCES := $(call sources,alloc/domains)
TREE_SOURCES := $(if $(filter tree,$(ALLOC)),$(ALLOC_SOURCES) $(if $(call can,freelist),,$(DOMAINS_SOURCES)))
OPTIONS_SOURCES := $(call sources,alloc/options)

# The allocator that configure chose, `tree` or `stock`, with its adapter.
ALLOCATOR_SOURCES := $(OPTIONS_SOURCES) $(TREE_SOURCES) \
  $(call sources,$(call folders_of,$(ALLOC)) $(call folders_of,$(ALLOC)/linked))
NAKED_POINTERS := $(if $(shell grep '^.define NO_NAKED_POINTERS' .ocamllib/caml/m.h),,yes)
REDIRECTS := $(call redirects_of,$(ALLOC),)
# These bring in quicker promotion and marking. _tree_check leaves them out, because the checker must
# see the allocation of each promoted block, and no read that strays beyond a block.
SHORTCUT_REDIRECTS := $(call redirects_of,$(ALLOC),shortcuts.) \
  $(if $(NAKED_POINTERS),$(call redirects_of,$(ALLOC),marking.))

CHECKER_FOLDERS := $(call folders_of,checker)
# A family may have a subfolder for each allocator, of which only the chosen one is compiled.
CHECKER_SUBFOLDERS := $(filter-out $(if $(filter tree,$(ALLOC)),%/stock,%/tree), \
  $(patsubst $(SRC)/%/,%,$(wildcard $(CHECKER_FOLDERS:%=$(SRC)/%/*/))))
# The allocator's functions are private to treealloc.o. They keep no state of their own, so where
# the checker calls them it links a second copy.
DOMAINS_CHECK_SOURCES := $(if $(filter $(DOMAINS_SOURCES),$(TREE_SOURCES)), \
  $(TREE_SOURCES) $(call sources,checker/invariants/domains))
CHECKER_SOURCES := $(OPTIONS_SOURCES) $(call sources,checker checker/invariants checker/arch/$(ARCH) \
  integration/common/arch/$(ARCH) $(CHECKER_FOLDERS) $(CHECKER_SUBFOLDERS)) $(DOMAINS_CHECK_SOURCES)
# The checker enters stubs through code in assembly, so it exists only where that has been written.
CHECKER_THUNKS := integration/common/arch/$(ARCH)/thunks

VARIANTS := $(if $(call can,tree),_tree) \
  $(if $(and $(call can,checker),$(wildcard $(SRC)/$(CHECKER_THUNKS).S)),_tree_check)
archives_of = $(foreach runtime,asmrun camlrun,$(foreach pic,.a _pic.a,build/lib/lib$(runtime)$1$(pic)))
PRODUCTS := $(foreach variant,$(VARIANTS),build/bin/ocamlrun$(variant) $(call archives_of,$(variant)))

.PHONY: all archives_tree archives_tree_check
all: $(PRODUCTS)
archives_tree: $(call archives_of,_tree)
archives_tree_check: $(call archives_of,_tree_check)

# An OCaml from `make compiler` has our runtime as its default, and keeps its own under this name.
STOCK := $(if $(wildcard .ocamllib/libasmrun_stock.a),_stock)

# Joins objects into one, in which only the symbols that the runtime needs are global.
define link_privately
$(call SAY,LD)
$Q$(CC) -r -nostdlib $(filter %.o,$^) -o $@
$Q$(OBJCOPY) --localize-hidden $@
endef

define make_archive
$(call SAY,AR)
$Q$(TOOLS) $(MAKE_ARCHIVE) $@ $(filter %.a,$^) $(filter %.o,$^) $(filter %redirects,$^)
endef

# The code that refuses a program of another OCaml, for the archive `lib%`. The default runtime of
# `make compiler` is built before any Stdlib exists, so that build sets ORIGIN to nothing.
ORIGIN := integration/common/origin
origin_of = $(if $(ORIGIN),build/obj/$1/treealloc_origin_%.o $(SRC)/$(ORIGIN)/%.redirects)

build/obj/generated/digests.c: $(SRC)/integration/common/origin/make-digests config.mk \
  $(wildcard .ocamllib/stdlib.a)
	$(call SAY,GEN)
	$Q$< $(call quote,$(OCAMLC)) .ocamllib >$@

# In the next three, $1 is the kind of object, and $2 the suffix of its archives. The checker is a
# layer over the archives build/obj/KIND/lib*run.a, which have the allocator if there is one.
define allocator_rules
build/obj/$1/treealloc.o: $(call objects,$1,$(ALLOCATOR_SOURCES))
	$$(link_privately)

build/lib/libasmrun_tree$2.a build/lib/libcamlrun_tree$2.a: build/lib/lib%_tree$2.a: \
  .ocamllib/lib%$(STOCK)$2.a build/obj/$1/treealloc.o $(call origin_of,$1) $(REDIRECTS) \
  $(SHORTCUT_REDIRECTS) $(MAKE_ARCHIVE)
	$$(make_archive)

build/obj/$1/libasmrun.a build/obj/$1/libcamlrun.a: build/obj/$1/lib%.a: \
  .ocamllib/lib%$(STOCK)$2.a build/obj/$1/treealloc.o $(REDIRECTS) $(MAKE_ARCHIVE) $(GATHER_CODE)
	$$(make_archive)
	$$Q$$(TOOLS) $(GATHER_CODE) treealloc_runtime $$@
endef

define no_allocator_rules
build/obj/$1/libasmrun.a build/obj/$1/libcamlrun.a: build/obj/$1/lib%.a: \
  .ocamllib/lib%$2.a config.mk $(GATHER_CODE)
	$$(call SAY,COPY)
	$$Qcat $$< >$$@
	$$Q$$(TOOLS) $(GATHER_CODE) treealloc_runtime $$@
endef

define archive_rules
$(call $(if $(call can,tree),,no_)allocator_rules,$1,$2)

build/obj/$1/treealloc_origin_asmrun.o build/obj/$1/treealloc_origin_camlrun.o: \
  build/obj/$1/treealloc_origin_%.o: build/obj/$1/integration/common/origin/%.o \
  build/obj/$1/integration/common/origin/origin.o build/obj/$1/generated/digests.o
	$$(link_privately)

build/obj/$1/treealloc_checker.o: $(call objects,$1,$(CHECKER_SOURCES)) \
  build/obj/$1/$(CHECKER_THUNKS).o $(GATHER_CODE)
	$$(link_privately)
	$$Q$$(TOOLS) $(GATHER_CODE) treealloc_checker $$@

build/lib/libasmrun_tree_check$2.a: $(call redirects_of,checker,asmrun.)
build/lib/libcamlrun_tree_check$2.a: $(call redirects_of,checker,camlrun.)
build/lib/libasmrun_tree_check$2.a build/lib/libcamlrun_tree_check$2.a: \
  build/lib/lib%_tree_check$2.a: build/obj/$1/lib%.a build/obj/$1/treealloc_checker.o \
  $(call origin_of,$1) $(call redirects_of,checker,) $(call redirects_of,checker/$(ALLOC),) \
  $(MAKE_ARCHIVE)
	$$(make_archive)
endef
$(eval $(call archive_rules,pie,))
$(eval $(call archive_rules,pic,_pic))

## Bytecode: the interpreters, and the files that tell ocamlc where they are.

# An interpreter needs a table of primitives, which `ocamlc -make-runtime` writes. ocamlc links nothing
# unless it is given a module, so it gets an empty one.
build/obj/empty.cmo: config.mk
	@mkdir -p $(@D)
	$Q: >build/obj/empty.ml && $(call quote,$(OCAMLC)) -c build/obj/empty.ml

# Some releases need code of ours in an interpreter. interpreter/mode.c gives the reason for the -D.
INTERPRETER_OBJECTS := $(call objects,pie,$(call sources,$(call folders_of,interpreter)))
$(VARIANTS:%=build/bin/ocamlrun%): $(INTERPRETER_OBJECTS)

build/bin/ocamlrun_%: build/lib/libcamlrun_%.a build/obj/empty.cmo
	$(call SAY,OCAMLC)
	$Q$(call quote,$(OCAMLC)) -make-runtime -runtime-variant _$* -I build/lib build/obj/empty.cmo \
	  $(INTERPRETER_OBJECTS) -ccopt -Dcaml_byte_program_mode=treealloc_unused_mode \
	  -ccopt $(call quote,$(LDFLAGS)) -o $@

# $(call header_of,FILE,BIN) prints one of those files, for interpreters in the folder BIN.
ifneq ($(call can,launch-info),)
HEADERS := runtime-launch-info
header_of = printf 'sh\n%s\0\n' $(call quote,$2)
else ifneq ($(call can,camlheader),)
HEADERS := $(VARIANTS:%=camlheader%)
header_of = $(SRC)/integration/build/make-header $(call quote,$2/$(1:camlheader%=ocamlrun%))
else
HEADERS := std_exit.cmo
header_of = $(SRC)/integration/build/make-std-exit $(call quote,$(OCAMLC))
endif

# ocamlc reads build/lib/ as it links an interpreter, so these files must not be half written then.
$(VARIANTS:%=build/bin/ocamlrun%): | $(HEADERS:%=build/lib/%)

# Those files hold the build's absolute path. build/obj/place records that path, so that they are
# written again if the build has been moved.
ifneq ($(shell cat build/obj/place 2>/dev/null),$(CURDIR))
.PHONY: build/obj/place
endif
build/obj/place:
	@mkdir -p $(@D) && printf '%s\n' $(call quote,$(CURDIR)) >$@

all: $(HEADERS:%=build/lib/%)
$(HEADERS:%=build/lib/%): config.mk build/obj/place
	$(call SAY,GEN)
	$Q$(call header_of,$(@F),$(CURDIR)/build/bin) >$@

## What `treealloc link` and `flags` read: a script that runs OCaml's own link command, and the list
## of the variants that this build has.

LINKER := build/lib/ocaml-linker
VARIANT_LIST := build/lib/variants

all: $(LINKER) $(VARIANT_LIST)
$(VARIANT_LIST): $(RELEASES) config.mk
	$(call SAY,GEN)
	$Qprintf '%s\n' $(VARIANTS) >$@

$(LINKER): $(SRC)/integration/build/make-linker config.mk
	$(call SAY,GEN)
	$Q$< $(call quote,$(OCAMLOPT)) >$@ && chmod +x $@

## What is preloaded into unmodified programs: one loader, and modules for each release.

MODULES := build/lib/treealloc/ocaml-$(OCAML_RELEASE)

# Binding all symbols at load time keeps the dynamic linker out of hooks and signal handlers. A
# module leaves the runtime's symbols undefined, even if LDFLAGS has -z defs; gold has no -z undefs.
define link_shared
$(call SAY,LD)
$Q$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now -Wl,-Bsymbolic \
  -Wl,--unresolved-symbols=ignore-all $(filter %.o,$^) -o $@
endef

build/obj/generated/releases.c: $(ASK_RELEASES) $(RELEASES)
	$(call SAY,GEN)
	$Q$< c >$@

LOADER := $(if $(call can,command),build/lib/treealloc/preload.so)
MODULE_FILES := $(if $(call can,timer),$(MODULES)/timer.so $(MODULES)/heap.so) \
  $(if $(call can,adopt),$(MODULES)/tree.so)
all: $(LOADER) $(MODULE_FILES)

build/lib/treealloc/preload.so: $(call objects,pic,$(call sources,integration/preload)) \
  build/obj/pic/generated/releases.o
	$(link_shared)

# The module of `treealloc time`.
$(MODULES)/timer.so: $(call objects,pic,$(call sources,timer $(call folders_of,timer)))
	$(link_shared)

# What patches a program's code in memory; nothing on a processor for which that is not written.
PATCH_SOURCES := $(if $(wildcard $(SRC)/integration/common/patch/arch/$(ARCH)), \
  $(call sources,integration/common/patch integration/common/patch/arch/$(ARCH)))

# The module of `treealloc heap`, which patches the program's code and reads it.
HEAP_SOURCES := $(if $(PATCH_SOURCES), \
  $(PATCH_SOURCES) integration/common/arch/$(ARCH)/decode.c \
  $(call sources,timer/heap $(call folders_of,heap) $(call folders_of,heap/arch/$(ARCH))), \
  $(call sources,$(call folders_of,heap/unpatchable)))
$(MODULES)/heap.so: $(call objects,pic,$(HEAP_SOURCES))
	$(link_shared)

# The module of `treealloc run`. The family's adopt/ folder has a subfolder for each allocator.
ADOPT_SOURCES := $(OPTIONS_SOURCES) $(TREE_SOURCES) \
  $(call sources,$(call folders_of,adopt) $(call folders_of,adopt/$(ALLOC)))
# Without a free list to take over, the module holds the allocator's whole adapter and patches the
# program's code, which it can do only on some processors.
ifeq ($(call can,freelist),)
ADOPT_SOURCES := $(if $(PATCH_SOURCES), \
  $(ADOPT_SOURCES) $(PATCH_SOURCES) $(call sources,$(call folders_of,$(ALLOC))), \
  $(call sources,$(call folders_of,adopt/unpatchable)))
endif
$(MODULES)/tree.so: $(call objects,pic,$(ADOPT_SOURCES))
	$(link_shared)
