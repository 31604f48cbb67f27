# The treealloc command. It knows nothing of the allocator, so it needs none of its objects.

all: build/bin/treealloc

build/bin/treealloc: $(call objects,pie,$(call sources,integration/command))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
