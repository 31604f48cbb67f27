# What is preloaded into unmodified programs: one loader, and modules for each OCaml release.

MODULES := build/lib/treealloc/ocaml-$(OCAML_RELEASE)

# Binding at once keeps the dynamic linker out of hooks and signal handlers.
define link_shared
$(call SAY,LD)
$Q$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now -Wl,-Bsymbolic $(filter %.o,$^) -o $@
endef

# $(eval $(call module_rules,NAME,SOURCES)) makes $(MODULES)/NAME.so part of `all`.
define module_rules
all: $(MODULES)/$1.so
$(MODULES)/$1.so: $(call objects,pic,$2)
	$$(link_shared)
endef

all: build/lib/treealloc/preload.so
build/lib/treealloc/preload.so: $(call objects,pic,$(call sources,integration/preload))
	$(link_shared)

# The module of `treealloc run`. OCaml 5 has no free list to take over.
ifeq ($(FAMILY),ocaml4)
ADOPT_SOURCES := $(addprefix integration/ocaml4/adopt/,attach.c layout.c $(ALLOC).c) \
  $(call sources,alloc/options) \
  $(if $(filter tree,$(ALLOC)),$(addprefix integration/ocaml4/adopt/,nodes.c reserve.c) \
    $(addprefix alloc/,buckets.c heap.c radix.c sweep.c tree.c))
$(eval $(call module_rules,tree,$(ADOPT_SOURCES)))
endif
