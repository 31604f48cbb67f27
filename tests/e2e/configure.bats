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
  for version in 4.09.1 4.12.1 4.1.3 5.2.1 5.30.0 5.9.0 6.0.0; do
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
  contains "$(<config.mk)" "ALLOC = stock"
}

@test "any patch release of a supported series is accepted" {
  release=$("$OCAMLOPT" -version | cut -d . -f 1,2)
  run -0 "$CONFIGURE" --with-ocaml="$(mock_ocamlopt version "$release.9+local")"
  contains "$(<config.mk)" "OCAML_RELEASE = $release"
}

@test "an OCaml whose headers have another layout is refused, with the cause" {
  mkdir ../library
  cp -RL "$("$OCAMLOPT" -where)"/{caml,lib{asm,caml}run{,_pic}.a} ../library
  chmod -R u+w ../library
  sed -i 's/define Custom_tag .*/define Custom_tag 200/' ../library/caml/mlvalues.h
  refused "header layout" --with-ocaml \
    --with-ocaml="$(mock_ocamlopt standard_library "$BATS_TEST_TMPDIR/library")"
}
