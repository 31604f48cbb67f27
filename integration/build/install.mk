# Installing. All that belongs to one OCaml release has a folder of its own, so that several share a
# prefix; the command, the loader and the man page are the same for all.

ROOT = $(DESTDIR)$(PREFIX)
RELEASE_FOLDER := lib/treealloc/ocaml-$(OCAML_RELEASE)
INTERPRETERS := $(VARIANTS:%=ocamlrun%)
COMMON_FILES := bin/treealloc lib/treealloc/preload.so share/man/man1/treealloc.1
installed = $(call quote,$(ROOT)/$1)

.PHONY: install uninstall
install: all
	$Qinstall -d $(foreach folder,bin share/man/man1 $(RELEASE_FOLDER),$(call installed,$(folder)))
	$Qinstall build/bin/treealloc $(call installed,bin)
	$Qinstall -m 644 build/lib/treealloc/preload.so $(call installed,lib/treealloc)
	$Qinstall -m 644 $(MANUAL) $(call installed,share/man/man1)
	$Qinstall -m 644 $(filter %.a,$(PRODUCTS)) $(MODULES)/*.so $(call installed,$(RELEASE_FOLDER))
	$Q$(foreach name,$(INTERPRETERS),install build/bin/$(name) $(call installed,$(RELEASE_FOLDER)) && \
	  ln -sf ../$(RELEASE_FOLDER)/$(name) $(call installed,bin/$(name)) &&) :
	$Qumask 022; $(foreach name,$(HEADERS),$(call header_of,$(name),$(PREFIX)/$(RELEASE_FOLDER)) \
	  >$(call installed,$(RELEASE_FOLDER)/$(name)) &&) :

# The common files go with the last release.
uninstall:
	$Qrm -rf $(call installed,$(RELEASE_FOLDER))
	$Qfor link in $(call installed,bin)/ocamlrun_tree*; do [ -e "$$link" ] || rm -f "$$link"; done
	$Qset -- $(call installed,lib/treealloc)/ocaml-*; [ -e "$$1" ] || { \
	  rm -f $(foreach file,$(COMMON_FILES),$(call installed,$(file))); \
	  [ ! -d $(call installed,lib/treealloc) ] || rmdir $(call installed,lib/treealloc); }
