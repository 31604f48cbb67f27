# Every linter, on all code. `make -j lint` checks files side by side, and only those that changed.

FOLDERS := $(addprefix $(SRC)/,alloc checker timer command integration fuzz tests)
C_FILES = $(shell find $(FOLDERS) -name '*.[ch]')
PYTHON_FILES = $(shell find $(FOLDERS) -name '*.py')
SHELL_FILES = $(shell find $(FOLDERS) -name '*.bats' -o -name '*.bash' -o -name '*.sh'; \
  grep -rlE '^\#!.*\b(ba)?sh$$' $(SRC)/configure $(SRC)/.ci $(FOLDERS))
LINT_FLAGS = $(BASE_FLAGS) $(WARNINGS)

LINTERS := lint-format lint-c lint-shell lint-python lint-js lint-manual
.PHONY: lint $(LINTERS)
lint: $(LINTERS)

lint-format:
	$Qclang-format --dry-run --Werror $(C_FILES)

# An adapter compiles only against its own runtime's headers, so a build lints the adapters that it
# uses. The other C files are linted where the free-list interface exists, which some tests call.
ADAPTER_FILES = $(filter $(SRC)/integration/%,$(C_FILES))
OTHER_ADAPTERS = $(filter-out $(addprefix $(SRC)/,$(RELEASE_FOLDERS:=/%)), \
  $(filter $(SRC)/integration/$(FAMILY)/releases/%,$(C_FILES))) \
  $(filter-out $(SRC)/integration/$(FAMILY)/%,$(filter $(SRC)/integration/ocaml%,$(C_FILES)))
OCAML5_TESTS = $(filter $(SRC)/tests/threads/ocaml5/%,$(C_FILES))
LINTED = $(filter-out $(OTHER_ADAPTERS),$(if $(call can,freelist), \
  $(filter-out $(OCAML5_TESTS),$(C_FILES)), \
  $(ADAPTER_FILES) $(OCAML5_TESTS) $(filter $(SRC)/tests/checker/programs/%,$(C_FILES))))

lint-c: $(patsubst $(SRC)/%.c,build/obj/lint/%.o,$(filter %.c,$(LINTED)))

define lint_c
$(call SAY,LINT)
$Qclang-tidy --quiet $< -- $(LINT_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
$Q$(CC) $(LINT_FLAGS) -Werror -O2 -MMD -MP -c $< -o $@
endef

# A stub is declared to OCaml, not to C, so it has no prototype to find.
build/obj/lint/%stubs.o: LINT_FLAGS += -Wno-missing-prototypes
build/obj/lint/%.o: $(SRC)/%.c $(SRC)/.clang-tidy config.mk
	$(lint_c)

# Lints the files that integration/FAMILY/releases/ has for each of these releases. It works in a
# build for any OCaml: it fetches each release's headers, which is far quicker than building it.
LINT_RELEASES ?= $(shell $(ASK_RELEASES) supported)

.PHONY: lint-releases lint-release
lint-releases:
	$Q$(foreach release,$(LINT_RELEASES), \
	  $(MAKE) -s -f $(SRC)/Makefile lint-release OCAML_RELEASE=$(release) &&) :

RELEASE_HEADERS := build/headers/$(OCAML_RELEASE)
RELEASE_SOURCES := $(call sources,$(RELEASE_FOLDERS) $(RELEASE_FOLDERS:=/*) $(RELEASE_FOLDERS:=/*/*))

lint-release: $(call objects,lint-$(OCAML_RELEASE),$(RELEASE_SOURCES))
	$(if $(filter $(OCAML_RELEASE),$(shell $(ASK_RELEASES) supported)),, \
	  $(error LINT_RELEASES: '$(OCAML_RELEASE)' is not one of $(shell $(ASK_RELEASES) names)))

$(RELEASE_HEADERS)/caml:
	$Q$(SRC)/tests/lib/fetch-ocaml-headers $(OCAML_RELEASE) $(@D)

build/obj/lint-$(OCAML_RELEASE)/%.o: LINT_FLAGS = \
  $(subst .ocamllib,$(RELEASE_HEADERS),$(BASE_FLAGS)) $(WARNINGS)
build/obj/lint-$(OCAML_RELEASE)/%.o: $(SRC)/%.c $(SRC)/.clang-tidy config.mk | $(RELEASE_HEADERS)/caml
	$(lint_c)

lint-shell:
	$Qshellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

lint-python:
	$Qflake8 --config $(SRC)/.flake8 $(PYTHON_FILES)
	$Qmypy --strict --cache-dir build/mypy $(PYTHON_FILES)

# A page is the shared scripts and those of one folder, in one global scope.
PAGE_SCRIPTS := $(filter %.js,$(PAGE_ASSETS))
SHARED_SCRIPTS := $(wildcard $(SRC)/command/report/assets/*.js)
PAGE_FOLDERS := $(sort $(dir $(filter-out $(SHARED_SCRIPTS),$(PAGE_SCRIPTS)))) \
  $(SRC)/tests/report/browser/

# Debian's eslint finds its modules only through NODE_PATH under a Node.js that is not Debian's.
lint-js:
	$QNODE_PATH=/usr/share/nodejs eslint --no-eslintrc --no-ignore --format unix \
	  --config $(SRC)/tests/report/eslint.json $(PAGE_SCRIPTS) $(wildcard $(SRC)/tests/report/browser/*.js)
	$Q$(foreach folder,$(PAGE_FOLDERS),tsc --allowJs --checkJs --strict --noEmit --skipLibCheck \
	  --target es2020 --typeRoots $(folder) $(SHARED_SCRIPTS) $(wildcard $(folder)*.js) &&) :

lint-manual:
	$Qmandoc -T lint -W warning $(SRC)/docs/treealloc.1
