# What `make` builds: the runtime's archives with our allocator in them, and the bytecode runtime.

# One word for the shell, whatever it holds.
quote = '$(subst ','\'',$1)'
sources = $(patsubst $(SRC)/%,%,$(wildcard $(addprefix $(SRC)/,$(addsuffix /*.c,$1))))
objects = $(patsubst %.c,build/obj/$1/%.o,$2)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# The heap is read as words, values and pointers by turns, so strict aliasing is off.
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -fno-strict-aliasing -I$(SRC) -I$(SRC)/integration/$(FAMILY) \
  -isystem .ocamllib $(CPPFLAGS)
# Valgrind 3.19 gives up on a program that holds clang's DWARF 5.
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) -fvisibility=hidden -gdwarf-4 $(CFLAGS) -MMD -MP
TOOLS = AR=$(call quote,$(AR)) NM=$(call quote,$(NM)) OBJCOPY=$(call quote,$(OBJCOPY))
SAY = @printf '  %-7s %s\n' $1 $@; mkdir -p $(@D)
Q = $(if $(V),,@)

ALLOC_SOURCES := $(call sources,alloc)
CHECK_FOLDERS := integration/common/checker integration/$(FAMILY)/checker
CHECK_SOURCES := $(call sources,alloc/options checker checker/invariants \
  $(CHECK_FOLDERS) $(CHECK_FOLDERS:=/*))
check_redirects = $(wildcard $(foreach folder,$(CHECK_FOLDERS),$(SRC)/$(folder)/$1redirects))
MAKE_ARCHIVE := $(SRC)/integration/build/make-archive
GATHER_CODE := $(SRC)/integration/build/gather-code

# OCaml 5 has no place for an allocator. The checker hooks stubs in assembly, which exists for x86-64 alone.
VARIANTS := $(if $(filter ocaml4,$(FAMILY)),_tree) $(if $(filter amd64,$(ARCHITECTURE)),_tree_check)
archives_of = $(foreach runtime,asmrun camlrun,$(foreach pic,.a _pic.a,build/lib/lib$(runtime)$1$(pic)))
PRODUCTS := $(foreach variant,$(VARIANTS),build/bin/ocamlrun$(variant) $(call archives_of,$(variant)))

.PHONY: all archives_tree archives_tree_check
all: $(PRODUCTS)
archives_tree: $(call archives_of,_tree)
archives_tree_check: $(call archives_of,_tree_check)

# An OCaml from `make compiler` has our runtime as its default, and keeps its own under this name.
STOCK := $(if $(wildcard .ocamllib/libasmrun_stock.a),_stock)

# One object, in which only the symbols that the runtime needs are global.
define link_privately
$(call SAY,LD)
$Q$(CC) -r -nostdlib $(filter %.o,$^) -o $@
$Q$(OBJCOPY) --localize-hidden $@
endef

define make_archive
$(call SAY,AR)
$Q$(TOOLS) $(MAKE_ARCHIVE) $@ $(filter %.a,$^) $(filter %.o,$^) $(filter %redirects,$^)
endef

# What refuses a program of another OCaml, in the archive `lib%`. The default runtime of
# `make compiler` is built before any Stdlib, and goes without.
ORIGIN := integration/common/origin
origin_of = $(if $(ORIGIN),build/obj/$1/treealloc_origin_%.o $(SRC)/$(ORIGIN)/%.redirects)

build/obj/digests.c: $(SRC)/integration/common/origin/make-digests config.mk $(wildcard .ocamllib/stdlib.a)
	$(call SAY,GEN)
	$Q$< $(call quote,$(OCAMLC)) .ocamllib >$@

# $1 names the kind of code, $2 is its flag, and $3 the suffix of its archives.
define code_rules
build/obj/$1/%.o: $(SRC)/%.c config.mk
	$$(call SAY,CC)
	$$Q$$(COMPILE) $2 -c $$< -o $$@

build/obj/$1/%.o: $(SRC)/%.S config.mk
	$$(call SAY,AS)
	$$Q$$(CC) $$(CPPFLAGS) -g -c $$< -o $$@

build/obj/$1/digests.o: build/obj/digests.c
	$$(call SAY,CC)
	$$Q$$(COMPILE) $2 -c $$< -o $$@

build/obj/$1/treealloc_origin_asmrun.o build/obj/$1/treealloc_origin_camlrun.o: \
  build/obj/$1/treealloc_origin_%.o: build/obj/$1/integration/common/origin/%.o \
  build/obj/$1/integration/common/origin/origin.o build/obj/$1/digests.o
	$$(link_privately)

build/obj/$1/treealloc_check.o: $(call objects,$1,$(CHECK_SOURCES)) \
  build/obj/$1/integration/common/checker/stubs/thunks.o $(GATHER_CODE)
	$$(link_privately)
	$$Q$$(TOOLS) $(GATHER_CODE) treealloc_checker $$@

build/lib/libasmrun_tree_check$3.a: $(call check_redirects,asmrun.)
build/lib/libcamlrun_tree_check$3.a: $(call check_redirects,camlrun.)
build/lib/libasmrun_tree_check$3.a build/lib/libcamlrun_tree_check$3.a: \
  build/lib/lib%_tree_check$3.a: build/obj/$1/lib%.a build/obj/$1/treealloc_check.o \
  $(call origin_of,$1) $(call check_redirects,) $(MAKE_ARCHIVE)
	$$(make_archive)

$(call runtime_rules,$1,$3)
endef
include $(SRC)/integration/$(FAMILY)/runtime.mk
$(eval $(call code_rules,pie,-fPIE,))
$(eval $(call code_rules,pic,-fPIC,_pic))

# ocamlc adds the table of primitives, but only if it is given something to link.
build/obj/empty.cmo: config.mk
	@mkdir -p $(@D)
	$Q: >build/obj/empty.ml && $(call quote,$(OCAMLC)) -c build/obj/empty.ml

build/bin/ocamlrun_%: build/lib/libcamlrun_%.a build/obj/empty.cmo
	$(call SAY,OCAMLC)
	$Q$(call quote,$(OCAMLC)) -make-runtime -runtime-variant _$* -I build/lib build/obj/empty.cmo \
	  -ccopt $(call quote,$(LDFLAGS)) -o $@

# The headers of bytecode hold an absolute path, so they follow a build that has been moved.
ifneq ($(shell cat build/obj/place 2>/dev/null),$(CURDIR))
.PHONY: build/obj/place
endif
build/obj/place:
	@mkdir -p $(@D) && printf '%s\n' $(call quote,$(CURDIR)) >$@

all: $(HEADERS:%=build/lib/%)
$(HEADERS:%=build/lib/%): config.mk build/obj/place
	$(call SAY,GEN)
	$Q$(call header_of,$(@F),$(CURDIR)/build/bin) >$@

-include $(shell find build/obj -name '*.d' 2>/dev/null)
