# The targets that people type. The rules behind them are in the seven .mk files named at the end.
SRC := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
MAKEFLAGS += --no-builtin-rules --no-print-directory
# The user's OCAMLPARAM may name an installed treealloc. Our own links would then take its archives
# in the place of the new ones.
unexport OCAMLPARAM
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

GOALS := $(or $(MAKECMDGOALS),all)
FIRST_GOALS := $(filter deps clean distclean,$(GOALS))
LATER_GOALS := $(filter-out $(FIRST_GOALS),$(GOALS))

ifneq ($(FIRST_GOALS),)
# These goals need no config.mk, and change what the others depend on. So they run first, and a second
# make then reads the makefiles afresh for the other goals.
.NOTPARALLEL:
.PHONY: $(GOALS) later

# Debian's packages for each goal. `make deps` alone installs those for demo, test, bench, lint
# and fuzz. The compiler's libraries, whose package has changed its name, come with ocaml.
PACKAGES := gcc libc6-dev binutils ocaml valgrind libjansson-dev libdw-dev libelf-dev
PACKAGES_demo := python3 time
PACKAGES_test := bats g++ gdb jq python3 libzstd-dev libcmocka-dev valgrind lld mold
PACKAGES_test-matrix := $(PACKAGES_test) clang libclang-rt-dev ocaml-source
PACKAGES_test-checker := $(PACKAGES_test)
PACKAGES_test-make := $(PACKAGES_test)
PACKAGES_test-bindings := bats jq ocaml-dune ocaml-findlib \
  $(patsubst %,lib%-ocaml-dev,zarith sqlite3 pcre zip cryptokit alcotest)
PACKAGES_test-libraries := bats jq bzip2 xz-utils dpkg-dev pkgconf cppo ocaml-dune ocaml-findlib \
  libzstd-dev libcairo2-dev libev-dev libexpat1-dev libffi-dev libgsl-dev python3-dev python3-numpy \
  $(patsubst %,lib%-ocaml-dev,alcotest bigarray-compat dune fileutils findlib integers lwt \
  ocplib-endian ounit ppxlib sexplib stdcompat)
REAL_PROGRAMS := coq libcoq-stdlib menhir js-of-ocaml ocaml-dune
PACKAGES_test-programs := bats jq $(REAL_PROGRAMS) why3
PACKAGES_test-diagnoses := bats jq
PACKAGES_test-pages := bats jq chromium golang-go
PACKAGES_test-shipping := bats git libzstd-dev opam ocaml-dune ocaml-findlib rsync
PACKAGES_test-roots := debootstrap debian-archive-keyring git
PACKAGES_test-faults := bats python3
PACKAGES_test-threads := clang libclang-rt-dev
PACKAGES_test-musl := bats musl-tools ocaml-source
PACKAGES_test-large-heap := bats
PACKAGES_soak := bats
PACKAGES_stress := bats
PACKAGES_test-aarch64 := bats gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
  libcmocka-dev:arm64
PACKAGES_bench := python3 time gnuplot-nox linux-perf $(REAL_PROGRAMS) ocaml-findlib \
  libcoq-core-ocaml-dev libjs-of-ocaml-dev frama-c-base libppx-deriving-ocaml-dev
PACKAGES_lint := clang-format clang-tidy shellcheck flake8 mypy libcmocka-dev mandoc eslint \
  node-typescript
PACKAGES_lint-releases := clang-tidy
PACKAGES_fuzz := afl++ clang libclang-rt-dev
PACKAGES_fuzz-faults := $(PACKAGES_fuzz) python3
PACKAGES_fuzz-test-runner := $(PACKAGES_fuzz) bats
PACKAGES_fuzz-faults-program := bats python3
PACKAGES_fuzz-faults-apply := python3
PACKAGES_compiler := ocaml-source
PACKAGES_install-compiler := ocaml-source
PACKAGES_testsuite := ocaml-source python3
PACKAGES_coverage := libcmocka-dev python3
OPTIONAL_PACKAGES := frama-c-base
deps:
	@OPTIONAL_PACKAGES='$(OPTIONAL_PACKAGES)' $(SRC)/integration/build/install-deps $(sort $(PACKAGES) \
	  $(foreach goal,$(or $(LATER_GOALS),demo test bench lint fuzz),$(PACKAGES_$(goal))))

clean:
	rm -rf build

distclean: clean
	rm -f config.mk .ocamllib

$(LATER_GOALS): later ; @:
later: $(FIRST_GOALS)
	@$(MAKE) -f $(SRC)/Makefile $(LATER_GOALS)

else
ifeq ($(wildcard config.mk),)
$(info $(subst Now run make.,,$(shell $(SRC)/configure)))
$(if $(wildcard config.mk),,$(error configure failed))
endif
include config.mk
# If OCaml was upgraded in place, objects compiled against its old headers would misread the new
# runtime's heap.
ifneq ($(and $(OCAML_CHECKSUM),$(filter-out uninstall,$(GOALS))),)
ifneq ($(OCAML_CHECKSUM),$(shell $(SRC)/integration/build/ocaml-checksum .ocamllib))
$(error OCaml has changed since this build was configured: run configure again)
endif
endif
include $(SRC)/integration/build/rules.mk
include $(SRC)/integration/build/runtimes.mk
include $(SRC)/command/command.mk
include $(SRC)/integration/build/package.mk
include $(SRC)/fuzz/fuzz.mk
include $(SRC)/tests/tests.mk
include $(SRC)/tests/lint.mk
endif
