# The man page, where `man` finds it for a command in build/bin.

MANUAL := build/share/man/man1/treealloc.1

all: $(MANUAL)
$(MANUAL): $(SRC)/docs/treealloc.1
	$(call SAY,COPY)
	$Qcp $< $@

.PHONY: lint-manual
lint: lint-manual
lint-manual:
	$Qmandoc -T lint -W warning $(SRC)/docs/treealloc.1
