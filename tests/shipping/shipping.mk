# The tarball, the opam package, and builds that use what they install.

.PHONY: test-shipping
test-shipping:
	@$(TEST_ENV) $(SRC)/tests/run $(SRC)/tests/shipping --
