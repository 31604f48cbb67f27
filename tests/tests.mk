# The tests, the benchmarks and the demo. docs/testing.md says what each goal covers.

TEST_ENV = TREEALLOC_BUILD=$(call quote,$(CURDIR)/build) TREEALLOC_ALLOC=$(ALLOC) \
  OCAMLOPT=$(call quote,$(OCAMLOPT)) OCAMLC=$(call quote,$(OCAMLC)) CC=$(call quote,$(CC)) \
  PYTHONDONTWRITEBYTECODE=1
# $(call run_tests,BATS_FILES,VARIABLES,UNIT_TESTS): the first are files or folders of tests/.
run_tests = @$(TEST_ENV) $2 $(SRC)/tests/run $(addprefix $(SRC)/tests/,$1) -- $3

## The unit tests, and the coverage of alloc/ by them and by the fuzzers' corpora.

UNIT_NAMES := $(patsubst tests/unit/%.c,%,$(filter %_test.c,$(call sources,tests/unit)))
UNIT_SOURCES := $(filter-out %_test.c,$(call sources,tests/unit)) $(MODEL_SOURCES) $(ALLOC_SOURCES) \
  $(DOMAINS_SOURCES) checker/demangle.c
UNIT_TESTS := $(addprefix build/unit/,$(UNIT_NAMES))
UNIT_LIBRARIES := -pthread -Wl,--wrap=mmap,--wrap=munmap,--wrap=madvise \
  -Wl,--wrap=clock_gettime,--wrap=getrusage,--wrap=mincore -lcmocka
COVERED_TESTS := $(addprefix build/coverage/,$(UNIT_NAMES))

$(UNIT_TESTS): build/unit/%: build/obj/sanitized/tests/unit/%.o \
  $(call objects,sanitized,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(LDFLAGS) $^ $(UNIT_LIBRARIES) -o $@

$(COVERED_TESTS): build/coverage/%: build/obj/covered/tests/unit/%.o \
  $(call objects,covered,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(CC) --coverage $(LDFLAGS) $^ $(UNIT_LIBRARIES) -o $@

AARCH64_TESTS := $(addprefix build/aarch64/,$(UNIT_NAMES))

$(AARCH64_TESTS): build/aarch64/%: build/obj/aarch64/tests/unit/%.o \
  $(call objects,aarch64,$(UNIT_SOURCES))
	$(call SAY,LD)
	$Q$(AARCH64_CC) $^ $(UNIT_LIBRARIES) -o $@

# The suite of Debian whose arm64 OCaml runs the workloads.
AARCH64_SUITE ?= bookworm

.PHONY: test-aarch64 test-emulated
test-aarch64: $(AARCH64_TESTS)
	$(call run_tests,unit/aarch64.bats)
	@$(SRC)/tests/aarch64/run $(call quote,$(AARCH64_SUITE))

# For tests/aarch64/run, which makes this goal in a build that it has configured for aarch64.
test-emulated: $(if $(call can,tree),build/lib/libasmrun_tree.a build/bin/ocamlrun_tree)
	$(call run_tests,aarch64/workloads.bats)

GCOV ?= gcov
LEAST_COVERAGE := 98

# fuzz/fuzz.mk has the rules for the harnesses.
.PHONY: coverage
coverage: $(COVERED_TESTS) build/coverage/freelist-replay build/coverage/domains-replay
	$Qfind build/obj/covered -name '*.gcda' -delete
	$Qfor test in $(COVERED_TESTS); do $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; done
	$Qbuild/coverage/freelist-replay $(SRC)/fuzz/freelist/corpus/*
	$Qbuild/coverage/domains-replay $(SRC)/fuzz/domains/corpus/*
	$Qfind build/obj/covered -name '*.gcda' -exec $(GCOV) --branch-probabilities --json-format \
	  --stdout {} + >build/coverage/gcov.json
	$Qpython3 $(SRC)/tests/unit/coverage.py $(SRC)/alloc $(LEAST_COVERAGE) <build/coverage/gcov.json
	$Qpython3 $(SRC)/tests/unit/coverage.py $(SRC)/alloc/domains $(LEAST_COVERAGE) \
	  <build/coverage/gcov.json

# The statistics of `treealloc tune`.
build/unit/front_test: $(call objects,sanitized,tests/tune/front_test.c \
  $(addprefix command/tune/,candidate.c front.c))
	$(call SAY,LD)
	$Q$(CC) $(SANITIZE) $(LDFLAGS) $^ -lcmocka -o $@

UNIT_TESTS += build/unit/front_test

## Threads that act as domains, under ThreadSanitizer.

# The copier needs OCaml 5's headers. The heaps can be tested in any build.
THREAD_TESTS := build/threads/domains $(if $(call can,freelist),,build/threads/promotion)

build/threads/domains: build/obj/threads/tests/threads/domains.o
build/threads/promotion: $(call objects,threads,tests/threads/ocaml5/promotion.c \
  $(addprefix integration/ocaml5/tree/,copier.c promote.c))
$(THREAD_TESTS): $(call objects,threads,tests/threads/team.c $(ALLOC_SOURCES) $(DOMAINS_SOURCES))
	$(call SAY,LD)
	$Q$(TSAN_CC) -fsanitize=thread -pthread $^ -o $@

.PHONY: test-threads
test-threads: $(THREAD_TESTS)
	$Q$(foreach test,$^,TSAN_OPTIONS=halt_on_error=1 $(test) &&) :

## make test.

# Presents a report from a file, so that the tests can give it figures that no short run has.
build/tests/present: $(call objects,pie,tests/report/present.c \
  $(call sources,command/base command/report))
	$(call SAY,LD)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) $^ -ljansson -lm -o $@

# Most of the end-to-end tests are tests of the allocator.
E2E_TESTS := $(if $(call can,tree),e2e suite,$(patsubst %,e2e/%.bats,configure install linking origin))
BATS_TESTS := $(if $(filter _tree_check,$(VARIANTS)),checker) $(E2E_TESTS) preload timer report tune \
  heap structure bench $(EXTRA_TESTS)

.PHONY: test
test: all $(UNIT_TESTS) build/tests/present
	$(call run_tests,$(BATS_TESTS),,$(UNIT_TESTS))

## The tests that take longer, or need more packages.

.PHONY: test-checker test-bindings test-programs test-pages test-shipping test-faults \
  test-make test-diagnoses test-large-heap soak stress test-matrix test-roots

test-checker: all
	$(call run_tests,checker,TREEALLOC_TEST_FULL=1)

test-make: all
	$(call run_tests,e2e/slow)

test-bindings: all
	$(call run_tests,bindings)

.PHONY: test-libraries
test-libraries: all
	$(call run_tests,libraries)

test-programs: all
	$(call run_tests,preload/real)

test-diagnoses: all
	$(call run_tests,report/slow)

test-pages: all build/tests/present
	$(call run_tests,report/browser heap/viewers)

test-shipping:
	$(call run_tests,shipping)

test-faults: all
	$(call run_tests,load/faults.bats)

test-large-heap: build/lib/libasmrun_tree.a
	$(call run_tests,load/large_heap.bats)

SOAK_SECONDS ?= 600
soak: build/lib/libasmrun_tree.a
	$(call run_tests,load/soak.bats,SOAK_SECONDS=$(call quote,$(SOAK_SECONDS)))

STRESS_SECONDS ?= 600
STRESS_SEED ?= 1
stress: build/lib/libasmrun_tree.a build/lib/libcamlrun_tree.a
	$(call run_tests,load/stress.bats,STRESS_SECONDS=$(call quote,$(STRESS_SECONDS)) \
	  STRESS_SEED=$(call quote,$(STRESS_SEED)))

MATRIX = $(foreach version,$(shell $(ASK_RELEASES) tested),$(version)/gcc $(version)/clang) \
  4.13.1+nnp/gcc
test-matrix:
	@$(SRC)/tests/matrix/run $(MATRIX)

# The README's two commands, in a clean root of each of these suites of Debian.
ROOTS ?= bookworm trixie sid
ROOT_GOALS ?= demo test
test-roots:
	@$(SRC)/tests/roots/run $(call quote,$(ROOT_GOALS)) $(ROOTS)

# The allocator on musl. This makes a build of its own, for a version that tests/with-ocaml knows.
MUSL_OCAML ?= 4.13.1
.PHONY: test-musl test-musl-here
test-musl:
	@top=$$(cd $(SRC) && pwd) && mkdir -p build/musl/$(MUSL_OCAML) && cd build/musl/$(MUSL_OCAML) && \
	  unset CC && "$$top/tests/with-ocaml" $(MUSL_OCAML)+musl "$$top/configure" && \
	  "$$top/tests/with-ocaml" $(MUSL_OCAML)+musl $(MAKE) test-musl-here
test-musl-here: all
	$(call run_tests,musl)

## OCaml's own test suite, on the compiler that `make compiler` builds.

build/testsuite/witness.so: $(SRC)/tests/suite/witness.c config.mk \
  $(wildcard $(SRC)/alloc/*.h $(SRC)/alloc/domains/*.h)
	$(call SAY,CC)
	$Q$(CC) $(BASE_FLAGS) $(WARNINGS) $(CFLAGS) -shared -fPIC $< -o $@

TESTSUITE_VARIANTS ?= _tree _tree_check

.PHONY: testsuite
testsuite: compiler-settings build/testsuite/witness.so | $(filter compiler,$(GOALS))
	$Q$(BUILD_COMPILER) $(filter _tree_check,$(TESTSUITE_VARIANTS))
	$Qset -f; PYTHONDONTWRITEBYTECODE=1 python3 $(SRC)/tests/suite/suite.py $(COMPILER_ALLOC) \
	  $(TESTSUITE_FOLDERS) --variants $(TESTSUITE_VARIANTS)

## The benchmarks and the demo.

.PHONY: bench demo
bench: all
	@$(TEST_ENV) python3 $(SRC)/tests/bench/bench.py $(BENCH_FLAGS)

demo: build/lib/libasmrun_tree.a
	@$(TEST_ENV) python3 $(SRC)/tests/bench/demo.py
