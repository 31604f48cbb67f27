# What `make` builds: the runtime's archives with our allocator in them, and the bytecode runtime.

# One word for the shell, whatever it holds.
quote = '$(subst ','\'',$1)'
sources = $(patsubst $(SRC)/%,%,$(wildcard $(addprefix $(SRC)/,$(addsuffix /*.c,$1))))
objects = $(patsubst %.c,build/obj/$1/%.o,$2)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# The heap is read as words, values and pointers by turns, so strict aliasing is off.
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -fno-strict-aliasing -I$(SRC) -isystem .ocamllib $(CPPFLAGS)
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) -fvisibility=hidden $(CFLAGS) -MMD -MP
TOOLS = AR=$(call quote,$(AR)) NM=$(call quote,$(NM)) OBJCOPY=$(call quote,$(OBJCOPY))
SAY = @printf '  %-7s %s\n' $1 $@; mkdir -p $(@D)
Q = $(if $(V),,@)

ALLOC_SOURCES := $(call sources,alloc)
RUNTIME_SOURCES := $(call sources,integration/options integration/ocaml4/$(ALLOC)) \
  $(if $(filter tree,$(ALLOC)),$(ALLOC_SOURCES))
REDIRECTS := $(SRC)/integration/ocaml4/$(ALLOC)/redirects
MAKE_ARCHIVE := $(SRC)/integration/build/make-archive

VARIANTS := _tree
PRODUCTS := $(foreach variant,$(VARIANTS),build/lib/camlheader$(variant) build/bin/ocamlrun$(variant) \
  $(foreach runtime,asmrun camlrun,$(foreach pic,.a _pic.a,build/lib/lib$(runtime)$(variant)$(pic))))

.PHONY: all
all: $(PRODUCTS)

# $1 names the kind of code, $2 is its flag, and $3 the suffix of its archives.
define code_rules
build/obj/$1/%.o: $(SRC)/%.c config.mk
	$$(call SAY,CC)
	$$Q$$(COMPILE) $2 -c $$< -o $$@

build/obj/$1/treealloc.o: $(call objects,$1,$(RUNTIME_SOURCES))
	$$(call SAY,LD)
	$$Q$$(CC) -r -nostdlib $$^ -o $$@
	$$Q$$(OBJCOPY) --localize-hidden $$@

build/lib/libasmrun_tree$3.a build/lib/libcamlrun_tree$3.a: build/lib/lib%_tree$3.a: \
  .ocamllib/lib%$3.a build/obj/$1/treealloc.o $(REDIRECTS) $(MAKE_ARCHIVE)
	$$(call SAY,AR)
	$$Q$$(TOOLS) $(MAKE_ARCHIVE) $$@ $$(filter-out %make-archive,$$^)
endef
$(eval $(call code_rules,pie,-fPIE,))
$(eval $(call code_rules,pic,-fPIC,_pic))

# ocamlc adds the table of primitives, but only if it is given something to link.
build/obj/empty.cmo: config.mk
	@mkdir -p $(@D)
	$Q: >build/obj/empty.ml && $(call quote,$(OCAMLC)) -c build/obj/empty.ml

build/bin/ocamlrun_%: build/lib/libcamlrun_%.a build/obj/empty.cmo
	$(call SAY,OCAMLC)
	$Q$(call quote,$(OCAMLC)) -make-runtime -runtime-variant _$* -I build/lib build/obj/empty.cmo -o $@

build/lib/camlheader_%: $(SRC)/integration/build/make-header config.mk
	$(call SAY,GEN)
	$Q$< $(call quote,$(CURDIR)/build/bin/ocamlrun_$*) >$@

-include $(shell find build/obj -name '*.d' 2>/dev/null)
