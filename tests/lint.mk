# Every linter, on all code. `make -j lint` checks files side by side, and only those that changed.

FOLDERS := $(addprefix $(SRC)/,alloc checker integration fuzz tests)
C_FILES = $(shell find $(FOLDERS) -name '*.[ch]')
PYTHON_FILES = $(shell find $(FOLDERS) -name '*.py')
SHELL_FILES = $(shell find $(FOLDERS) -name '*.bats' -o -name '*.bash'; \
  grep -rlE '^\#!.*\b(ba)?sh$$' $(SRC)/configure $(SRC)/.ci $(FOLDERS))
LINT_FLAGS = $(BASE_FLAGS) $(WARNINGS)

.PHONY: lint lint-format lint-c lint-shell lint-python
lint: lint-format lint-c lint-shell lint-python

lint-format:
	$Qclang-format --dry-run --Werror $(C_FILES)

# C needs its runtime's headers: OCaml 5 lints what it builds differently, and OCaml 4 all but that.
OCAML5_FILES = $(foreach file,$(C_FILES),$(if $(findstring /ocaml5/,$(file)),$(file)))
LINTED_ocaml4 = $(filter-out $(OCAML5_FILES),$(C_FILES))
LINTED_ocaml5 = $(OCAML5_FILES) \
  $(filter $(SRC)/integration/common/checker/% $(SRC)/tests/checker/programs/%,$(C_FILES))

lint-c: $(patsubst $(SRC)/%.c,build/obj/lint/%.o,$(filter %.c,$(LINTED_$(FAMILY))))

# A stub is declared to OCaml, not to C, so it has no prototype to find.
build/obj/lint/%stubs.o: LINT_FLAGS += -Wno-missing-prototypes
build/obj/lint/%.o: $(SRC)/%.c $(SRC)/.clang-tidy config.mk
	$(call SAY,LINT)
	$Qclang-tidy --quiet $< -- $(LINT_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	$Q$(CC) $(LINT_FLAGS) -Werror -O2 -MMD -MP -c $< -o $@

lint-shell:
	$Qshellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

lint-python:
	$Qflake8 --config $(SRC)/.flake8 $(PYTHON_FILES)
	$Qmypy --strict --cache-dir build/mypy $(PYTHON_FILES)
