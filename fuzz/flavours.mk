# The ways in which the unit tests and the fuzzers compile a source, each in build/obj/FLAVOUR/.
ifndef MODEL_SOURCES
MODEL_SOURCES := $(call sources,fuzz/model checker/invariants)

FUZZ_CC ?= afl-clang-fast
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

FLAVOUR_sanitized = $(COMPILE) $(SANITIZE)
FLAVOUR_covered = $(COMPILE) -O0 --coverage
FLAVOUR_afl = AFL_QUIET=1 $(FUZZ_CC) $(BASE_FLAGS) $(WARNINGS) -O2 -g $(SANITIZE) -MMD -MP
FLAVOUR_plain = $(COMPILE) -O2 -fPIE

define flavour_rule
build/obj/$1/%.o: $(SRC)/%.c config.mk
	$$(call SAY,CC)
	$$Q$$(FLAVOUR_$1) -c $$< -o $$@
endef
$(foreach flavour,sanitized covered afl plain,$(eval $(call flavour_rule,$(flavour))))
endif
