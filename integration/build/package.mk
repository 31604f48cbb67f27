# How the products leave the build: make install, uninstall, dist and compiler.

PACKAGE := $(SRC)/integration/build/package
VERSION = $(shell sed -n 's/^version: "\(.*\)"$$/\1/p' $(SRC)/treealloc.opam)

# GNU's names, prefix and mandir, work too. Some shells do not expand the tilde of PREFIX=~/x, so
# `untilde` does.
prefix = $(PREFIX)
MANDIR = $(prefix)/share/man
mandir = $(MANDIR)
untilde = $(if $(filter ~ ~/%,$(firstword $1)),$(subst ^~,$(HOME),^$1),$1)
PLACES = $(foreach name,DESTDIR prefix mandir,$(name)=$(call quote,$(call untilde,$($(name))))) \
  release=$(OCAML_RELEASE)
INSTALLED_FOLDER = $(call untilde,$(prefix))/lib/treealloc/ocaml-$(OCAML_RELEASE)

.PHONY: install uninstall dist
# The files in HEADERS hold the path of the interpreters, so they are written anew for the prefix.
install: all
	$Q$(PLACES) $(PACKAGE)/place install $(COMMAND_FILES) $(LOADER) $(PRODUCTS) $(LINKER) \
	  $(VARIANT_LIST) $(MODULE_FILES) $(HEADERS:%=build/lib/%)
	$Q$(foreach name,$(HEADERS),$(call header_of,$(name),$(INSTALLED_FOLDER)) \
	  >$(call quote,$(call untilde,$(DESTDIR))$(INSTALLED_FOLDER)/$(name)) &&) :

uninstall:
	$Q$(PLACES) $(PACKAGE)/place uninstall

dist:
	$Q$(PACKAGE)/make-dist $(SRC) treealloc-$(VERSION)

## A whole OCaml whose default runtime is ours.

OCAML_SOURCE ?= $(lastword /usr/src/ocaml-source.tar $(sort $(wildcard /usr/src/ocaml-source-*.tar)))
COMPILER := build/compiler
COMPILER_SETTINGS := OCAML_SOURCE OCAML_OPTIONS PREFIX
# --with-alloc=stock gives a baseline compiler. But if the configured OCaml is not one that we can
# build, its choice of allocator says nothing about OCAML_SOURCE, and the tree is used.
COMPILER_ALLOC := $(if $(call can,compiler),$(ALLOC),tree)
BUILD_COMPILER := $(SRC)/integration/build/compiler/build $(COMPILER_ALLOC)

# `make compiler` saves its settings in $(COMPILER)/configured/. A later goal, such as install-compiler,
# uses the saved value of each, unless its own command line gives one. $(call setting,NAME) is a
# command that prints the value to use.
is_given = $(filter command,$(origin $1) $(origin $(1:PREFIX=prefix)))$(filter compiler,$(GOALS))
setting = $(if $(if $(call is_given,$1),,$(wildcard $(COMPILER)/configured/$1)), \
  cat $(COMPILER)/configured/$1,printf '%s\n' $(call quote,$(call untilde,$($(1:PREFIX=prefix)))))

.PHONY: compiler-settings compiler install-compiler
compiler-settings:
	$Qmkdir -p $(COMPILER)/wanted
	$Q$(foreach name,$(COMPILER_SETTINGS),$(call setting,$(name)) >$(COMPILER)/wanted/$(name) &&) :

compiler: compiler-settings
	$Q$(BUILD_COMPILER)
	@echo "Built. 'make install-compiler' installs it in $$(cat $(COMPILER)/configured/PREFIX)."

install-compiler: compiler-settings | $(filter compiler,$(GOALS))
	$Q$(BUILD_COMPILER)
	$Q$(SRC)/integration/build/compiler/install $(call quote,$(call untilde,$(DESTDIR)))
