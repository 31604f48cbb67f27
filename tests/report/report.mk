# The pages' linters, and their tests in a browser, which `make test` does not need.

# A page is the shared scripts and those of one folder, in one global scope.
PAGE_SCRIPTS := $(filter %.js,$(PAGE_ASSETS))
SHARED_SCRIPTS := $(wildcard $(SRC)/command/report/assets/*.js)
PAGE_FOLDERS := $(sort $(dir $(filter-out $(SHARED_SCRIPTS),$(PAGE_SCRIPTS)))) \
  $(SRC)/tests/report/browser/

.PHONY: lint-js test-pages
lint: lint-js

# Debian's eslint finds its modules only through NODE_PATH under a Node.js that is not Debian's.
lint-js:
	$QNODE_PATH=/usr/share/nodejs eslint --no-eslintrc --no-ignore --format unix \
	  --config $(SRC)/tests/report/eslint.json $(PAGE_SCRIPTS) $(wildcard $(SRC)/tests/report/browser/*.js)
	$Q$(foreach folder,$(PAGE_FOLDERS),tsc --allowJs --checkJs --strict --noEmit --skipLibCheck \
	  --target es2020 --typeRoots $(folder) $(SHARED_SCRIPTS) $(wildcard $(folder)*.js) &&) :

# Presents a report from a file, so that the tests can give it figures that no short run has.
build/tests/present: $(call objects,pie,tests/report/present.c \
  $(call sources,command/base command/report))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $^ -ljansson -lm -o $@

test: build/tests/present

test-pages: all build/tests/present
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/report/browser --
