# What the OCaml and the build under test can do, and how a test skips itself where they cannot.
#
# Ask for a capability of integration/build/releases where there is one, so that the test starts to
# run as soon as a release gains it. Ask for OCaml 4 or 5 only in a test of that runtime's own
# behaviour, such as allocation policies or domains.

RELEASE=$("$OCAMLOPT" -version | cut -d . -f 1,2)

# can CAPABILITY: the table gives it to this release. A name that no release has is taken for a
# misspelling and ends the test, which would otherwise be skipped for ever.
can() {
  local releases
  releases=$("$TOP/integration/build/ask-releases" supported "$1") || {
    echo "no release in integration/build/releases has the capability '$1'" >&2
    exit 1
  }
  grep -qxF "$RELEASE" <<<"$releases"
}

# needs CAPABILITY...: skips the test unless this release has them all.
needs() {
  local capability
  for capability; do
    can "$capability" || skip "OCaml $RELEASE lacks the capability '$capability'"
  done
}

# tree_only: skips the test unless the tree serves allocations, which it does not in a build
# configured with --with-alloc=stock.
tree_only() {
  [[ $TREEALLOC_ALLOC == tree ]] || skip "this build has the stock allocator"
}

is_ocaml5() {
  [[ $RELEASE == 5.* ]]
}

has_naked_pointers() {
  ! is_ocaml5 && ! grep -q '^#define NO_NAKED_POINTERS' "$("$OCAMLOPT" -where)/caml/m.h"
}

naked_pointers_only() {
  has_naked_pointers || skip "this OCaml has no naked pointers"
}

ocaml4_only() {
  ! is_ocaml5 || skip "this is for OCaml 4"
}

ocaml5_only() {
  is_ocaml5 || skip "this is for OCaml 5"
}

# from_release RELEASE: skips the test on an older OCaml.
from_release() {
  printf '%s\n' "$1" "$("$OCAMLOPT" -version)" | sort -CV || skip "this needs OCaml $1 or later"
}
