# OCaml 4's runtime with its allocator: the release archives, and those that the checker wraps.

RUNTIME_SOURCES := $(call sources,alloc/options integration/ocaml4/$(ALLOC)) \
  $(if $(filter tree,$(ALLOC)),$(ALLOC_SOURCES))
own_redirects = $(wildcard $(SRC)/integration/ocaml4/$(ALLOC)/$1redirects)
NAKED_POINTERS := $(if $(shell grep '^.define NO_NAKED_POINTERS' .ocamllib/caml/m.h),,yes)
REDIRECTS := $(call own_redirects,) $(if $(NAKED_POINTERS),$(call own_redirects,marking.))
RELEASE_REDIRECTS := $(call own_redirects,promotion.)

# $1 names the kind of code, and $2 is the suffix of its archives.
define runtime_rules
build/obj/$1/treealloc.o: $(call objects,$1,$(RUNTIME_SOURCES))
	$$(link_privately)

build/lib/libasmrun_tree$2.a build/lib/libcamlrun_tree$2.a: build/lib/lib%_tree$2.a: \
  .ocamllib/lib%$(STOCK)$2.a build/obj/$1/treealloc.o $(call origin_of,$1) $(REDIRECTS) \
  $(RELEASE_REDIRECTS) $(MAKE_ARCHIVE)
	$$(make_archive)

build/obj/$1/libasmrun.a build/obj/$1/libcamlrun.a: build/obj/$1/lib%.a: \
  .ocamllib/lib%$(STOCK)$2.a build/obj/$1/treealloc.o $(REDIRECTS) $(MAKE_ARCHIVE) $(GATHER_CODE)
	$$(make_archive)
	$$Q$$(TOOLS) $(GATHER_CODE) treealloc_runtime $$@
endef

# What tells ocamlc where the runtimes are. $(call header_of,FILE,BIN) prints one, for that folder.
HEADERS := $(VARIANTS:%=camlheader%)
header_of = $(SRC)/integration/build/make-header $(call quote,$2/$(1:camlheader%=ocamlrun%))
