# The checker on Debian's builds of real bindings. `make deps test-bindings` installs them.

.PHONY: test-bindings
test-bindings: all
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/bindings --
