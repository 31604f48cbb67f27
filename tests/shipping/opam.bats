#!/usr/bin/env bats
# treealloc.opam, in a private opam root whose repositories are local folders.

load helpers

setup_file() {
  unset "${!OPAM@}"
  export OPAMROOT="$BATS_FILE_TMPDIR/opam root" OPAMYES=1 OPAMROOTISOK=1 OPAMCOLOR=never
  cd "$BATS_FILE_TMPDIR" || return
  mkdir -p repository/packages checkout
  echo 'opam-version: "2.0"' >repository/repo
  # opam's sandbox needs user namespaces, which containers lack.
  opam init --bare --no-setup --no-opamrc --disable-sandboxing local "$PWD/repository"
  tar -C checkout --strip-components=1 -xf "$TARBALL"
  cp checkout/treealloc.opam .
}

@test "opam lint misses only the addresses of a home" {
  run -0 opam lint --warnings=-35-36 "$BATS_FILE_TMPDIR/treealloc.opam"
  contains "$output" Passed
}

@test "opam pin installs from git, the example works with the checkout gone, and removal is clean" {
  checkout=$BATS_FILE_TMPDIR/checkout
  git -C "$checkout" init -q
  git -C "$checkout" add .
  git -C "$checkout" -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm Test
  opam switch create system --empty
  switch=$(opam var prefix)
  before=$(find "$switch" -name .opam-switch -prune -o -print | sort)

  opam pin add --jobs="$(nproc)" treealloc "git+file://$checkout"
  rm -rf "$checkout" "$switch"/.opam-switch/{build,sources}/*
  eval "$(opam env)"
  [[ $(command -v treealloc) == "$switch/bin/treealloc" ]]
  [[ -f $(opam var man)/man1/treealloc.1 ]]
  example_works

  opam remove treealloc
  diff <(echo "$before") <(find "$switch" -name .opam-switch -prune -o -print | sort)
}

@test "where there is an ocaml package, opam keeps to the supported versions" {
  # Try every release in the table, and those that will follow the newest.
  table=$TOP/integration/build
  newest=$("$table/ask-releases" supported | tail -n 1)
  supported=()
  others=({"${newest%.*}.$((${newest#*.} + 1))","$((${newest%.*} + 1)).0"}.{0~alpha1,0})
  for series in $(grep -oE '^[0-9][0-9.-]+' "$table/releases" | tr - ' '); do
    if "$table/ask-releases" family "$series"; then
      supported+=("$series".{0~alpha1,1,9})
    else
      others+=("$series".{0,1,2})
    fi
  done
  contains "${supported[*]}" "$RELEASE.9"
  packages=$BATS_FILE_TMPDIR/repository/packages
  for version in "${supported[@]}" "${others[@]}"; do
    mkdir -p "$packages/ocaml/ocaml.$version"
    echo 'opam-version: "2.0"' >"$packages/ocaml/ocaml.$version/opam"
  done
  mkdir -p "$packages/treealloc/treealloc.0"
  grep -v ^version: "$BATS_FILE_TMPDIR/treealloc.opam" >"$packages/treealloc/treealloc.0/opam"
  opam update local
  opam switch create versions --empty --no-switch
  export OPAMNODEPEXTS=1
  for version in "${supported[@]}"; do
    run -0 opam install --switch=versions --show-actions "ocaml.$version" treealloc
  done
  for version in "${others[@]}"; do
    run -20 opam install --switch=versions --show-actions "ocaml.$version" treealloc
  done
}
