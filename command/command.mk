# The treealloc command. It knows nothing of the allocator, so it needs none of its objects.
# It reads a process's figures from Linux as the timer's module does, and names as the checker does.
COMMAND_SOURCES := checker/demangle.c timer/system.c $(OPTIONS_SOURCES) \
  $(call sources,command command/* command/*/*)

all: build/bin/treealloc

build/bin/treealloc: $(call objects,pie,$(COMMAND_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) -ljansson -ldw -lelf -lm -o $@

## The assembler embeds the pages' sources, which the compiler's lists of dependencies leave out.

PAGE_ASSETS := $(wildcard $(addprefix $(SRC)/command/*/assets/,*.* */*.*))
PAGE_OBJECTS := $(foreach kind,pie lint,$(call objects,$(kind),$(filter %/page.c,$(COMMAND_SOURCES))))

$(PAGE_OBJECTS): $(PAGE_ASSETS)
$(PAGE_OBJECTS): BASE_FLAGS += -Wa,-I$(SRC)

## The man page, where `man` finds it for a command in build/bin.

MANUAL := build/share/man/man1/treealloc.1

all: $(MANUAL)
$(MANUAL): $(SRC)/docs/treealloc.1
	$(call SAY,COPY)
	$Qcp $< $@
