# Makes the tarball, builds it with no git, installs it in $PREFIX, and deletes the source.

setup_suite() {
  unset MAKEFLAGS MFLAGS MAKELEVEL DESTDIR
  PATH=$(dirname "$OCAMLOPT"):$PATH
  cd "$BATS_SUITE_TMPDIR" || return
  export PREFIX="$PWD/a prefix, 100%"

  mkdir dist no-git "a source"
  (cd dist && "$(dirname "${BASH_SOURCE[0]}")/../../configure" && make dist)
  TARBALL=$(echo "$PWD"/dist/treealloc-*.tar.gz)
  export TARBALL

  ln -s "$(type -P false)" no-git/git
  tar -C "a source" -xf "$TARBALL"
  (
    PATH=$PWD/no-git:$PATH
    cd "a source"/treealloc-* &&
      ./configure --prefix="$PREFIX" && make -j"$(nproc)" install && make dist &&
      mv treealloc-*.tar.gz "$BATS_SUITE_TMPDIR/again.tar.gz"
  )
  rm -r "a source"
}
