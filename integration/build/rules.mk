# What all the other makefiles share: the configured release, the compiler's flags, and the ways in
# which a source is compiled.

# $(call quote,TEXT) is TEXT as one word for the shell, whatever characters it holds.
quote = '$(subst ','\'',$1)'
# $(call sources,FOLDER...) lists C files, and $(call objects,KIND,SOURCES) their objects.
sources = $(patsubst $(SRC)/%,%,$(wildcard $(addprefix $(SRC)/,$(addsuffix /*.c,$1))))
objects = $(patsubst %.c,build/obj/$1/%.o,$2)
SAY = @printf '  %-7s %s\n' $1 $@; mkdir -p $(@D)
Q = $(if $(V),,@)

## The configured release of OCaml, from the table integration/build/releases.

RELEASES := $(SRC)/integration/build/releases
ASK_RELEASES := $(SRC)/integration/build/ask-releases
FAMILY := $(shell $(ASK_RELEASES) family $(OCAML_RELEASE))
# Every release can have the command. LEFT_OUT is what configure found that this system cannot build.
CAPABILITIES := $(filter-out $(LEFT_OUT),command $(shell $(ASK_RELEASES) capabilities $(OCAML_RELEASE)))
# $(call can,CAPABILITY) is empty unless this build has it.
can = $(filter $1,$(CAPABILITIES))

# The folders that hold what differs between the releases of a family, as far as they apply here.
RELEASE_FOLDERS := $(addprefix integration/$(FAMILY)/releases/, \
  $(shell $(ASK_RELEASES) folders $(OCAML_RELEASE)))
# $(call folders_of,PART) lists the folders of an adapter, such as `checker`: the shared one, the
# family's and the release's.
folders_of = $(addsuffix /$1,integration/common integration/$(FAMILY) $(RELEASE_FOLDERS))
# $(call redirects_of,PART,PREFIX) lists the files called PREFIXredirects in them.
redirects_of = $(wildcard $(patsubst %,$(SRC)/%/$2redirects,$(call folders_of,$1)))

# Our name for the processor, which names the folders arch/NAME/.
ARCH := $(patsubst amd64,x86_64,$(patsubst arm64,aarch64,$(ARCHITECTURE)))

## Compiling and linking.

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# The heap is read as words, values and pointers by turns, so strict aliasing is off.
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -fno-strict-aliasing -I$(SRC) -isystem .ocamllib $(CPPFLAGS)
# These follow CFLAGS, so that the user's flags cannot undo them. Link-time optimisation is off
# because objcopy has to hide and rename symbols in real machine code, and because users link our
# archives with compilers other than the one that made them.
REQUIRED_FLAGS := -fno-lto -fvisibility=hidden -fno-strict-aliasing
# The debugging format is DWARF 4, because Valgrind 3.19 cannot read clang's DWARF 5.
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) -gdwarf-4 $(CFLAGS) $(REQUIRED_FLAGS) -MMD -MP
TOOLS = AR=$(call quote,$(AR)) NM=$(call quote,$(NM)) OBJCOPY=$(call quote,$(OBJCOPY))

FUZZ_CC ?= afl-clang-fast
TSAN_CC ?= clang
AARCH64_CC ?= aarch64-linux-gnu-gcc
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Each kind of object has a command, COMPILE_KIND, and a folder, build/obj/KIND/. The products are
# made of the first two kinds; the others are for the tests and the fuzzers.
OBJECT_KINDS := pie pic sanitized covered plain afl traced threads aarch64
COMPILE_pie = $(COMPILE) -fPIE
COMPILE_pic = $(COMPILE) -fPIC
COMPILE_sanitized = $(COMPILE) $(SANITIZE)
# Each inlined copy of a function would have branches of its own, some of which cannot be taken.
COMPILE_covered = $(COMPILE) -O0 --coverage -Dalways_inline=
COMPILE_plain = $(COMPILE) -O2 -fPIE
COMPILE_afl = AFL_QUIET=1 $(FUZZ_CC) $(BASE_FLAGS) $(WARNINGS) -O2 -g $(SANITIZE) -MMD -MP
COMPILE_traced = AFL_QUIET=1 $(FUZZ_CC) $(BASE_FLAGS) $(WARNINGS) -fvisibility=hidden -O2 -g -fPIE \
  -MMD -MP
COMPILE_threads = $(TSAN_CC) $(BASE_FLAGS) $(WARNINGS) -O1 -g -fsanitize=thread -MMD -MP
COMPILE_aarch64 = $(AARCH64_CC) $(BASE_FLAGS) $(WARNINGS) -Werror -O2 -g -MMD -MP

define object_rules
build/obj/$1/%.o: $(SRC)/%.c config.mk
	$$(call SAY,CC)
	$$Q$$(COMPILE_$1) -c $$< -o $$@

build/obj/$1/generated/%.o: build/obj/generated/%.c
	$$(call SAY,CC)
	$$Q$$(COMPILE_$1) -c $$< -o $$@

build/obj/$1/%.o: $(SRC)/%.S config.mk
	$$(call SAY,AS)
	$$Q$$(CC) $$(CPPFLAGS) -g -c $$< -o $$@
endef
$(foreach kind,$(OBJECT_KINDS),$(eval $(call object_rules,$(kind))))

-include $(shell find build/obj -name '*.d' 2>/dev/null)
