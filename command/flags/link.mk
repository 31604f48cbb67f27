# What `treealloc link` runs: OCaml's own link command.

LINKER := build/lib/ocaml-linker

all: $(LINKER)
$(LINKER): $(SRC)/integration/build/make-linker config.mk
	$(call SAY,GEN)
	$Q$< $(call quote,$(OCAMLOPT)) >$@ && chmod +x $@
