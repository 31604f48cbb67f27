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
    refused "$version" "$("$TOP/integration/build/ask-releases" names)" --with-ocaml="$(mock_ocamlopt version "$version")"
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

@test "configure refuses a tool that succeeds and does nothing, or that fails" {
  for tool in CC AR NM OBJCOPY; do
    refused "$tool='true'" name --with-ocaml="$OCAMLOPT" $tool=true
    refused "$tool='false'" name --with-ocaml="$OCAMLOPT" $tool=false
    refused "cannot find ''" install --with-ocaml="$OCAMLOPT" $tool=
  done
  READELF=true refused sections READELF --with-ocaml="$OCAMLOPT"
}

@test "configure refuses an nm that is older than binutils 2.37" {
  printf '#!/bin/sh\ncase "$*" in *just-symbols*) exit 1 ;; esac\nexec nm "$@"\n' >../nm
  chmod +x ../nm
  refused just-symbols "binutils 2.37" --with-ocaml="$OCAMLOPT" NM="$BATS_TEST_TMPDIR/nm"
}

@test "configure refuses flags with which the build would fail" {
  for flags in LDFLAGS=-lnope LDFLAGS=-Wl,--nope CFLAGS=--nope CFLAGS=-fsyntax-only 'CFLAGS=-DA="' \
    'CPPFLAGS=-include nope.h' CFLAGS=-fsanitize=undefined CFLAGS=-std=c89 'CC=cc -xc++'; do
    refused "${flags%%=*}='${flags#*=}'" configure: --with-ocaml="$OCAMLOPT" "$flags"
  done
}

@test "configure refuses a value that make cannot read back" {
  for name in --prefix --with-ocaml CC CFLAGS CPPFLAGS LDFLAGS AR NM OBJCOPY; do
    for value in $'/a\nb' $'/a\n' $'/a\r'; do
      refused "$name holds a newline" remove --with-ocaml="$OCAMLOPT" "$name=$value"
    done
    refused "$name ends in a backslash" remove --with-ocaml="$OCAMLOPT" "$name=/a\\"
  done
  CFLAGS=$'-O1\n-g' refused "CFLAGS holds a newline" remove --with-ocaml="$OCAMLOPT"
  mkdir $'../new\nline' && cd $'../new\nline'
  refused "this directory holds a newline" remove --with-ocaml="$OCAMLOPT"
}

@test "make reads back a value with any other odd character" {
  # shellcheck disable=SC2016 # nothing is to expand it
  prefix='/a\#b #c$(d)\\e'\''f%é' flags="-DA='b #c'"
  "$CONFIGURE" --with-ocaml="$OCAMLOPT" --prefix="$prefix" CPPFLAGS="$flags"
  # shellcheck disable=SC2016 # for make to expand
  run -0 env -u MAKEFLAGS make -s -f config.mk --eval 'show: ; @:$(info $(PREFIX) $(CPPFLAGS))' show
  [[ $output == "$prefix $flags" ]]
}

@test "configure refuses an ocamlc of another version than its ocamlopt" {
  mock=$(mock_ocamlopt version "$RELEASE.9")
  ln -sf "$OCAMLC" "${mock%/*}/ocamlc"
  refused "not a working ocamlc" --with-ocaml --with-ocaml="$mock"
}

@test "with a glibc that is too old, only the allocator is built, and configure says so" {
  needs tree
  mkdir ../sys
  echo '#error' | tee ../sys/single_threaded.h >../jansson.h
  run -0 "$CONFIGURE" --with-ocaml="$OCAMLOPT" CPPFLAGS=-I..
  contains "$output" "left out: they need glibc 2.34"
  run -0 env -u MAKEFLAGS make --dry-run install
  contains "$output" libasmrun_tree.a
  for part in _tree_check bin/treealloc {preload,timer,tree}.so; do
    lacks "$output" "$part"
  done
}

@test "where the command's libraries do not link, only the allocator is built" {
  needs tree
  echo 'not a library' >../libjansson.so
  run -0 "$CONFIGURE" --with-ocaml="$OCAMLOPT" LDFLAGS=-L..
  contains "$output" "left out: they need shared objects"
  contains "$(<config.mk)" "LEFT_OUT = command"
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

@test "on a release without the tree the default is the stock allocator, and the tree is refused" {
  mkdir ../source
  cp -R "$TOP"/{configure,alloc,integration} ../source
  sed -i '/^[0-9]/s/ tree\b//' ../source/integration/build/releases
  copy=../source/configure
  CONFIGURE=$copy refused "does not apply" "leave it out" --with-ocaml="$OCAMLOPT" --with-alloc=tree
  CONFIGURE=$copy refused "nothing to build" --with-ocaml --with-ocaml="$OCAMLOPT" --without-tools
  run -0 "$copy" --with-ocaml="$OCAMLOPT"
  contains "$output" "default is --with-alloc=stock"
  contains "$(<config.mk)" "ALLOC = stock"
}

@test "any patch release of a supported series is accepted" {
  run -0 "$CONFIGURE" --with-ocaml="$(mock_ocamlopt version "$RELEASE.9+local")"
  contains "$(<config.mk)" "OCAML_RELEASE = $RELEASE"
}

@test "an OCaml whose headers have another layout is refused, with the cause" {
  mkdir ../library
  cp -RL "$("$OCAMLOPT" -where)"/{caml,lib{asm,caml}run{,_pic}.a} ../library
  chmod -R u+w ../library
  sed -i 's/define Custom_tag .*/define Custom_tag 200/' ../library/caml/mlvalues.h
  refused "header layout" --with-ocaml \
    --with-ocaml="$(mock_ocamlopt standard_library "$BATS_TEST_TMPDIR/library")"
}
