# A whole OCaml whose default runtime is ours.

OCAML_SOURCE ?= $(lastword /usr/src/ocaml-source.tar $(sort $(wildcard /usr/src/ocaml-source-*.tar)))
COMPILER := build/compiler
COMPILER_SETTINGS := OCAML_SOURCE OCAML_OPTIONS PREFIX
# With --with-alloc=stock this builds the baseline, but OCaml 5 is given no choice of allocator.
COMPILER_ALLOC := $(if $(filter ocaml4,$(FAMILY)),$(ALLOC),tree)
BUILD_COMPILER := $(SRC)/integration/build/compiler/build $(COMPILER_ALLOC)

# The goals after `compiler` keep its settings, save those that their own command line gives.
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
