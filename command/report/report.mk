# The assembler embeds the pages' sources, which the compiler's lists of dependencies leave out.

PAGE_ASSETS := $(wildcard $(addprefix $(SRC)/command/*/assets/,*.* */*.*))
PAGE_OBJECTS := $(foreach kind,pie lint,$(call objects,$(kind),$(filter %/page.c,$(COMMAND_SOURCES))))

$(PAGE_OBJECTS): $(PAGE_ASSETS)
$(PAGE_OBJECTS): BASE_FLAGS += -Wa,-I$(SRC)
