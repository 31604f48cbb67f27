# The treealloc command and its man page.

# Besides command/, it shares three modules with the code that runs inside programs: the demangler of
# OCaml's symbols, the reader of a process's figures from Linux, and the parser of TREEALLOC_OPTIONS.
COMMAND_SOURCES := checker/demangle.c timer/system.c $(OPTIONS_SOURCES) \
  $(call sources,command command/* command/*/*)

MANUAL := build/share/man/man1/treealloc.1
COMMAND_FILES := $(if $(call can,command),build/bin/treealloc $(MANUAL))

all: $(COMMAND_FILES)

build/bin/treealloc: $(call objects,pie,$(COMMAND_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) -ljansson -ldw -lelf -lm -o $@

## The HTML, CSS and scripts of the reports. Each page.c embeds them with the assembler's .incbin,
## which the compiler does not report as a dependency.

PAGE_ASSETS := $(wildcard $(addprefix $(SRC)/command/*/assets/,*.* */*.*))
PAGE_OBJECTS := $(foreach kind,pie lint,$(call objects,$(kind),$(filter %/page.c,$(COMMAND_SOURCES))))

$(PAGE_OBJECTS): $(PAGE_ASSETS)
$(PAGE_OBJECTS): BASE_FLAGS += -Wa,-I$(SRC)

## The man page, where `man` finds it for a command in build/bin.

$(MANUAL): $(SRC)/docs/treealloc.1
	$(call SAY,COPY)
	$Qcp $< $@
