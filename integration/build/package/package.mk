# make install, make uninstall and make dist.

PACKAGE := $(SRC)/integration/build/package
VERSION = $(shell sed -n 's/^version: "\(.*\)"$$/\1/p' $(SRC)/treealloc.opam)

# GNU's names work too. Some shells leave the tilde of PREFIX=~/x as it is.
prefix = $(PREFIX)
MANDIR = $(prefix)/share/man
mandir = $(MANDIR)
untilde = $(if $(filter ~ ~/%,$(firstword $1)),$(subst ^~,$(HOME),^$1),$1)
PLACES = $(foreach name,DESTDIR prefix mandir,$(name)=$(call quote,$(call untilde,$($(name))))) \
  release=$(OCAML_RELEASE)
RELEASE_FOLDER = $(call untilde,$(prefix))/lib/treealloc/ocaml-$(OCAML_RELEASE)

.PHONY: install uninstall dist
# The headers of bytecode name their interpreter, so they are written anew for the prefix.
install: all
	$Q$(PLACES) $(PACKAGE)/place install $(PRODUCTS) $(LINKER) $(MODULES)/*.so $(HEADERS:%=build/lib/%)
	$Q$(foreach name,$(HEADERS),$(call header_of,$(name),$(RELEASE_FOLDER)) \
	  >$(call quote,$(call untilde,$(DESTDIR))$(RELEASE_FOLDER)/$(name)) &&) :

uninstall:
	$Q$(PLACES) $(PACKAGE)/place uninstall

dist:
	$Q$(PACKAGE)/make-dist $(SRC) treealloc-$(VERSION)
