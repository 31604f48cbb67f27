#!/usr/bin/env bats
# tests/with-ocaml, against a mock micromamba.

bats_require_minimum_version 1.5.0
load helpers

setup() {
  WITH_OCAML=$E2E/../with-ocaml
  export XDG_CACHE_HOME="$BATS_TEST_TMPDIR/a cache"
  cd "$BATS_TEST_TMPDIR" || return
  mkdir bin
}

@test "with-ocaml installs once, then runs the command on that OCaml" {
  cat >bin/micromamba <<'SCRIPT'
#!/bin/sh
echo "$*" >>installs
until [ "$1" = -p ]; do shift; done
mkdir -p "$2/bin"
printf '#!/bin/sh\necho "$OCAMLLIB $1"\nexit 7\n' >"$2/bin/ocamlopt"
chmod +x "$2/bin/ocamlopt"
SCRIPT
  chmod +x bin/micromamba
  for _ in 1 2; do
    run -7 env PATH="$PWD/bin:$PATH" "$WITH_OCAML" 5.3.0 ocamlopt "an argument"
    [[ $output == "$XDG_CACHE_HOME/treealloc/ocaml-5.3.0/lib/ocaml an argument" ]]
  done
  holds "$(grep -c ocaml=5.3.0 installs) == 1"
}

@test "with-ocaml says when micromamba is missing" {
  run -125 env PATH="$PWD/bin" "$WITH_OCAML" 5.3.0 true
  contains "$output" "micromamba is needed"
}

@test "with-ocaml says when musl-gcc is missing" {
  XDG_CACHE_HOME=$PWD run -125 env PATH="$PWD/bin" "$WITH_OCAML" 4.13.1+musl true
  contains "$output" "musl-gcc is needed"
}

@test "with-ocaml refuses bad arguments" {
  run -125 "$WITH_OCAML" 4.14.2
  contains "$output" usage
  run -125 "$WITH_OCAML" latest true
  contains "$output" "'latest' is not a version"
  run -125 "$WITH_OCAML" 4.14.2 true
  contains "$output" "a path with no space"
}
