#!/usr/bin/env bats
# Which processes the loader attaches to, and the one line for the others.
# shellcheck disable=SC2016 # The inner shells expand these.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# pretend SYMBOL...: a program that exports what a runtime would, and prints "ran".
pretend() {
  {
    printf 'int %s;\n' caml_minor_collection "$@"
    echo 'int puts(const char *); int main(void) { return puts("ran") < 0; }'
  } | build_c pretender -rdynamic
}

@test "run: a program that is not OCaml runs, and one line says so" {
  run --separate-stderr "$TREEALLOC" run -- sh -c 'echo one | cat'
  says "is not an OCaml program"
  [[ $output == one ]]
}

@test "run: a static program, and one without exports, run with a line that says why" {
  needs adopt
  run --separate-stderr "$TREEALLOC" run "$(program native stock "$OWN/hello.ml" -ccopt -static)"
  says "linked statically"
  [[ $output == hello ]]
  rm hello-native
  run --separate-stderr "$TREEALLOC" run \
    "$(program native stock "$OWN/hello.ml" -cclib -Wl,--no-export-dynamic)"
  says "does not export the runtime's symbols"
  [[ $output == hello ]]
}

@test "run: a setgid program runs, with a line that says why" {
  cp "$(program native stock "$OWN/hello.ml")" privileged
  chgrp 65534 privileged 2>/dev/null || skip "only root can give a file to another group"
  chmod g+s privileged
  [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "this file system ignores setgid"
  grep -q '^NoNewPrivs:.0' /proc/self/status || skip "this process cannot gain privileges"
  run --separate-stderr "$TREEALLOC" run ./privileged
  says "setuid or setgid"
  [[ $output == hello ]]
}

@test "run: other versions are named, and nothing is written to them" {
  while read -r symbol reason; do
    pretend "$symbol"
    run --separate-stderr "$TREEALLOC" run ./pretender
    says "$reason"
    [[ $output == ran ]]
  done <<'END'
caml_young_ptr OCaml 4.09 or earlier, which is not supported
caml_fl_p_allocate OCaml 4.10, which is not supported
caml_shrink_mark_stack OCaml 4.12, which is not supported
caml_init_domains OCaml 5.0 or 5.1, which is not supported
caml_compactions_count OCaml 5.2, which is not supported
END
}

@test "run: each supported release is recognised, and one that it does not apply to is told so" {
  install_at prefix
  rm -rf prefix/lib/treealloc/ocaml-*
  while read -r series family _ symbol capabilities; do
    [[ $family != - ]] || continue
    pretend "$symbol"
    run --separate-stderr prefix/bin/treealloc run ./pretender
    if [[ $capabilities == *adopt* ]]; then
      says "OCaml $series, and this treealloc has no module"
    else
      says "OCaml $series, and 'treealloc run' does not apply"
    fi
    [[ $output == ran ]]
  done < <(grep '^[0-9]' "$TOP/integration/build/releases")
}

@test "run: a release that is later than all in the table is not taken for the newest" {
  read -r newest _ _ symbol _ < <(grep '^[0-9]' "$TOP/integration/build/releases")
  install_at prefix
  rm -rf prefix/lib/treealloc/ocaml-*
  # A real program, given the newest release's symbol if it lacks it, and another version's text.
  echo 'let () = print_string Sys.os_type' >main.ml
  echo "__attribute__((weak)) int $symbol;" >symbol.c
  "$OCAMLOPT" symbol.c main.ml -o native
  "$OCAMLC" -custom symbol.c main.ml -o bytecode
  version=$("$OCAMLOPT" -version)
  for program in native bytecode; do
    for series in "$newest" 9.9; do
      text=$series.0000000
      OLD=$version NEW=${text:0:${#version}} perl -0777 -pe 's/\Q$ENV{OLD}/$ENV{NEW}/g' $program >changed
      chmod +x changed
      run --separate-stderr prefix/bin/treealloc run ./changed
      if [[ $series == 9.9 ]]; then says "OCaml 9.9, which is not supported"; else says "OCaml $newest, and"; fi
      [[ $output == Unix ]]
    done
  done
}

@test "run: this OCaml's own programs are recognised" {
  install_at prefix
  rm -rf prefix/lib/treealloc/ocaml-*
  for mode in native bytecode; do
    run --separate-stderr prefix/bin/treealloc run "$(program "$mode" stock "$OWN/hello.ml")"
    says "built with OCaml $RELEASE, and"
    [[ $output == hello ]]
  done
}

@test "run: each process gets the module of its own version, or the way to build it" {
  needs adopt
  other=4.14 symbol=caml_ephe_list_pure
  [[ $RELEASE != 4.14 ]] || other=4.13 symbol=caml_init_policy
  pretend "$symbol"
  install_at prefix
  rm -rf "prefix/lib/treealloc/ocaml-$other"
  mixed=(prefix/bin/treealloc run sh -c './pretender && TREEALLOC_OPTIONS=stats=1 "$0" 2>&1'
    "$(program native stock "$OWN/hello.ml")")
  run --separate-stderr "${mixed[@]}"
  says "'./pretender': it is built with OCaml $other"
  says "--with-ocaml"
  contains "$output" "allocator=$TREEALLOC_ALLOC"

  cp -R "prefix/lib/treealloc/ocaml-$RELEASE" "prefix/lib/treealloc/ocaml-$other"
  run --separate-stderr "${mixed[@]}"
  says "undefined symbol"

  build_c "prefix/lib/treealloc/ocaml-$other/tree.so" -shared -fPIC <<<'
    int puts(const char *);
    const char *treealloc_attach(void) { puts("the other module"); return 0; }'
  run -0 "${mixed[@]}"
  [[ $output == $'the other module\nran\nhello\ntreealloc: allocator='*[0-9] ]]
}

@test "run: the allocator follows exec, and the shells between are silent" {
  needs adopt
  run_ours "$TREEALLOC" run -- sh -c 'ls / | sort >/dev/null && cd / && exec env "$0" 8000' \
    "$(program native stock churn)"
  holds "$(wc -l <ours.err) == 1"
}

@test "run: the user's LD_PRELOAD stays, and comes first" {
  build_c own.so -shared -fPIC <<<'int unused;'
  LD_PRELOAD=$PWD/own.so run -0 --separate-stderr "$TREEALLOC" run printenv LD_PRELOAD
  [[ $output == "$PWD/own.so:"*/preload.so ]]
}

@test "run: a child that is built with AddressSanitizer starts" {
  build_c sanitized -fsanitize=address <<<'int main(void) { return 0; }' && ./sanitized ||
    skip "AddressSanitizer does not work here"
  run --separate-stderr "$TREEALLOC" run ./sanitized
  says "is not an OCaml program"
}

@test "run: nested commands, of one prefix or two, attach once" {
  needs adopt
  install_at prefix
  for inner in "$TREEALLOC" prefix/bin/treealloc; do
    TREEALLOC_OPTIONS=stats=1 run -0 "$TREEALLOC" run "$inner" run "$(program native stock churn)" 800
    [[ $(grep -c '^treealloc:' <<<"$output") == 1 ]] || fail "$output"
    contains "$output" "allocator=$TREEALLOC_ALLOC"
  done
}

@test "run: works from a path with a space, a colon and a dollar, in a child that outlives it" {
  needs adopt
  install_at 'a b:$LIB'
  mkdir links
  mkfifo go finished
  late='(cd / && read -r _ <"$1/go"; "$0" 800 >/dev/null 2>"$1/finished") >/dev/null 2>&1 3>&- &'
  TMPDIR=$PWD/links TREEALLOC_OPTIONS=stats=1 'a b:$LIB/bin/treealloc' run \
    sh -c "$late" "$(program native stock churn)" "$PWD"
  echo >go
  [[ $(<finished) =~ ^treealloc:\ allocator=$TREEALLOC_ALLOC\ allocations=[1-9][0-9]*(\ [a-z_]+=[0-9]+)*$ ]]
}

@test "run: a folder of links that others can write in is not used" {
  install_at 'a b'
  mkdir -p "links/treealloc-links-$EUID"
  chmod 777 "links/treealloc-links-$EUID"
  TMPDIR=$PWD/links run -0 --separate-stderr 'a b/bin/treealloc' run printenv LD_PRELOAD
  [[ $output == */preload.so && $output != "$PWD"/* && -e $output ]]
  rm "${output%/*}"
}

@test "run: a refusal does not kill a program that may write no file" {
  pretend caml_shrink_mark_stack
  run -0 "$TREEALLOC" run -- sh -c 'ulimit -f 0 && ./pretender'
  contains "$output" ran
}
