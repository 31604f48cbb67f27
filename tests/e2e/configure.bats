#!/usr/bin/env bats
# What configure accepts, and how it refuses the rest.

bats_require_minimum_version 1.5.0
load helpers

setup() {
  CONFIGURE=$E2E/../../configure
  mkdir "$BATS_TEST_TMPDIR/build"
  cd "$BATS_TEST_TMPDIR/build" || return
}

# refused CAUSE CURE ARGUMENT...: configure fails, says both on stderr and writes nothing.
refused() {
  local message
  if message=$("$CONFIGURE" "${@:3}" 2>&1 >/dev/null); then fail "configure accepted: ${*:3}"; fi
  contains "$message" "$1"
  contains "$message" "$2"
  [[ -z $(ls -A) ]] || fail "configure left files:" "$(ls -A)"
}

# mock_ocamlopt SETTING VALUE: prints the path of an ocamlopt whose -config differs in SETTING.
mock_ocamlopt() {
  local bin=$BATS_TEST_TMPDIR/mock
  mkdir -p "$bin"
  "$OCAMLOPT" -config | sed "s|^$1: .*|$1: $2|" >"$bin/config"
  cat >"$bin/ocamlopt" <<'SCRIPT'
#!/bin/sh
cat "${0%/*}/config"
SCRIPT
  chmod +x "$bin/ocamlopt"
  cp "$bin/ocamlopt" "$bin/ocamlc"
  echo "$bin/ocamlopt"
}

@test "--help lists the options and writes nothing" {
  run -0 "$CONFIGURE" --help
  for option in --with-alloc --with-ocaml --prefix; do
    contains "$output" "$option"
  done
  [[ -z $(ls -A) ]]
}

@test "configure refuses an unknown option" {
  refused --with-colour --help --with-colour
}

@test "configure refuses an unknown allocator" {
  refused buddy --with-alloc=tree --with-alloc=buddy
}

@test "configure refuses an option with no value" {
  refused "needs a value" --with-alloc= --with-alloc
}

@test "configure refuses a missing ocamlopt" {
  refused no-such-ocamlopt install --with-ocaml=no-such-ocamlopt
  refused "$PWD/absent/ocamlopt" install --with-ocaml="$PWD/absent/ocamlopt"
}

@test "configure refuses an ocamlopt that fails" {
  mock=$(mock_ocamlopt version 4.14.0)
  rm "${mock%/*}/config"
  refused "$mock -config" "working ocamlopt" --with-ocaml="$mock"
}

@test "configure refuses an OCaml that is too old or too new" {
  for version in 4.09.1 4.12.1 4.1.3 6.0.0; do
    refused "$version" 4.14 --with-ocaml="$(mock_ocamlopt version "$version")"
  done
}

@test "configure refuses a 32-bit OCaml" {
  refused 64-bit --with-ocaml --with-ocaml="$(mock_ocamlopt word_size 32)"
}

@test "configure refuses an OCaml without its runtime archives" {
  refused libasmrun.a install --with-ocaml="$(mock_ocamlopt standard_library "$PWD")"
}

@test "configure refuses a missing C compiler" {
  refused no-such-cc install --with-ocaml="$OCAMLOPT" CC=no-such-cc
}

@test "configure refuses another kernel" {
  mkdir ../bin
  printf '#!/bin/sh\necho Darwin\n' >../bin/uname
  chmod +x ../bin/uname
  PATH=$BATS_TEST_TMPDIR/bin:$PATH refused Darwin Linux --with-ocaml="$OCAMLOPT"
}

@test "--option value means --option=value" {
  "$CONFIGURE" --with-alloc=stock --with-ocaml="$OCAMLOPT" --prefix="/some where"
  mkdir ../apart && cd ../apart
  "$CONFIGURE" --with-alloc stock --with-ocaml "$OCAMLOPT" --prefix "/some where"
  diff config.mk ../build/config.mk
  contains "$(<config.mk)" "ALLOC = stock"
  contains "$(<config.mk)" "/some where"
}

@test "a missing header is named, with its package" {
  echo '#error' >../jansson.h
  refused jansson.h libjansson-dev --with-ocaml="$OCAMLOPT" CPPFLAGS=-I..
}

@test "a new configuration keeps no runtime of the old one" {
  "$CONFIGURE" --with-ocaml="$OCAMLOPT"
  mkdir -p build/lib
  touch build/lib/libasmrun_tree.a
  "$CONFIGURE" --with-ocaml="$OCAMLOPT"
  [[ -e build/lib/libasmrun_tree.a ]]
  "$CONFIGURE" --with-ocaml="$OCAMLOPT" CFLAGS=-O1
  [[ ! -e build/lib/libasmrun_tree.a ]]
}

@test "on OCaml 5 the default is the stock allocator, and the tree is refused" {
  ocaml5_only
  refused "does not apply" "leave it out" --with-ocaml="$OCAMLOPT" --with-alloc=tree
  run -0 "$CONFIGURE" --with-ocaml="$OCAMLOPT"
  contains "$output" "default is --with-alloc=stock"
  [[ $output != *untested* ]]
  contains "$(<config.mk)" "ALLOC = stock"
}

# mock_library: a mock of another 5.x, whose library in LIBRARY may then be changed.
mock_library() {
  LIBRARY=$BATS_TEST_TMPDIR/library
  mkdir "$LIBRARY"
  cp -R "$("$OCAMLOPT" -where)"/{caml,lib{asm,caml}run{,_pic}.a} "$LIBRARY"
  chmod -R u+w "$LIBRARY"
  MOCK=$(mock_ocamlopt version 5.9.0)
  sed -i "s|^standard_library: .*|standard_library: $LIBRARY|" "${MOCK%/*}/config"
}

@test "another 5.x is accepted as untested if it has what we rely on" {
  ocaml5_only
  mock_library
  run -0 "$CONFIGURE" --with-ocaml="$MOCK"
  contains "$output" "5.9.0 is untested"
}

@test "another 5.x is refused, with the cause, if a symbol, a function or a layout differs" {
  ocaml5_only
  mock_library
  objcopy --redefine-sym caml_shared_try_alloc=inlined "$LIBRARY/libasmrun.a"
  refused "minor_gc.n.o does not call caml_shared_try_alloc" --with-ocaml --with-ocaml="$MOCK"
  sed -i s/caml_teardown_shared_heap/caml_orphan_heap/ "$LIBRARY/caml/shared_heap.h"
  refused caml_teardown_shared_heap --with-ocaml --with-ocaml="$MOCK"
  sed -i 's/define POOL_WSIZE .*/define POOL_WSIZE 4000/' "$LIBRARY/caml/sizeclasses.h"
  refused "size is a power of two" --with-ocaml --with-ocaml="$MOCK"
}
