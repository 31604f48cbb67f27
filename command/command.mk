# The treealloc command. It knows nothing of the allocator, so it needs none of its objects.
# It reads a process's figures from Linux as the timer's module does, and names as the checker does.
COMMAND_SOURCES := checker/demangle.c timer/system.c $(call sources,alloc/options \
  command command/* command/*/*)

all: build/bin/treealloc

build/bin/treealloc: $(call objects,pie,$(COMMAND_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) -ljansson -ldw -lelf -lm -o $@
