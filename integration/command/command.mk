# The treealloc command. It knows nothing of the allocator, so it needs none of its objects.

COMMAND_SOURCES := $(call sources,integration/command integration/command/* integration/options)

all: build/bin/treealloc

build/bin/treealloc: $(call objects,pie,$(COMMAND_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) -ljansson -ldw -lelf -lm -o $@
