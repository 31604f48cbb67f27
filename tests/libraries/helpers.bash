# Builds Debian's source packages by the recipe of docs/ci.md, and runs their own tests under
# `treealloc check --stress`. The sources and builds are kept in build/libraries/.

# shellcheck source=../lib/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.bash"
# shellcheck source=../lib/findings.bash
source "$TOP/tests/lib/findings.bash"
# shellcheck source=../lib/debian.sh
source "$TOP/tests/lib/debian.sh"

LIBRARIES=$TREEALLOC_BUILD/libraries
SUITE=trixie
TREEALLOC_TEST_TIMEOUT=${TREEALLOC_TEST_TIMEOUT:-1200}
read -ra TOOLS <<<"${LIBRARY_TOOLS:-no-valgrind valgrind}"
OCAMLPARAM=$("$TREEALLOC" flags --check --ocamlparam)
export DUNE_BUILD_DIR=_check DUNE_CACHE=disabled DUNE_PROFILE=release DUNE_ROOT=.
KNOWN=() KNOWN_TO_VALGRIND=()

die() {
  fail "$*"
}

# download PACKAGE: unpacks its source, with Debian's patches.
download() (
  mkdir -p "$LIBRARIES" && cd "$BATS_TEST_TMPDIR" || exit
  private_apt_start "$BATS_FILE_TMPDIR/apt" "$(dpkg --print-architecture)"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $apt_mirror $SUITE main" \
    >"$apt_folder/sources.list"
  private_apt apt-get -qq update &&
    private_apt apt-get -qq source --download-only "$1" &&
    dpkg-source --extract ./*.dsc source && mv source "$LIBRARIES/$1"
)

# library PACKAGE VERSION: enters that source package, whose findings are known for this version.
library() {
  grep -qx "VERSION_CODENAME=$SUITE" /etc/os-release ||
    fail "these need Debian's $SUITE: run make test-roots ROOTS=$SUITE ROOT_GOALS=test-libraries"
  [[ -d $LIBRARIES/$1 ]] || download "$1"
  cd "$LIBRARIES/$1" || return
  [[ $(dpkg-parsechangelog -S Version) == "$2"-* ]] || fail "Debian's $1 is no longer $2"
  # dune does not see that the checker has changed.
  [[ ! -d _check ]] || find _check -name '*.exe' ! -newer "$TREEALLOC_BUILD/lib/libasmrun$VARIANT.a" -delete
}

# known PATTERN...: the suite has these findings, which are real faults. Each is an extended regular
# expression for a line "PROGRAM: KIND in FUNCTION".
known() {
  KNOWN=("$@")
}

# known_to_valgrind PATTERN...: the same for those that only Valgrind sees.
known_to_valgrind() {
  KNOWN_TO_VALGRIND=("$@")
}

# sometimes PATTERN: a real fault that does not show on every run.
sometimes() {
  SOMETIMES=$1
}

# For a suite that would take too long under it.
without_valgrind() {
  [[ " ${TOOLS[*]} " == *" no-valgrind "* ]] || skip "it is too slow under Valgrind"
  TOOLS=(no-valgrind)
}

# has_only FINDINGS PATTERN...: each of these lines matches a pattern, and each pattern a line.
has_only() {
  local pattern rest=$1
  for pattern in "${@:2}"; do
    grep -qxE "$pattern" <<<"$1" || fail "no finding like $pattern, among:" "$1"
    rest=$(grep -vxE "$pattern" <<<"$rest") || :
  done
  [[ -z ${SOMETIMES:-} ]] || rest=$(grep -vxE "$SOMETIMES" <<<"$rest") || :
  [[ -z $rest ]] || fail "new findings, whose reports are in $PWD.log:" "$rest"
}

# suite COMMAND...: with each tool, the command has the known findings and no other. If none is
# known, it has to succeed, or else to end with status $MAY_EXIT.
suite() {
  local tool expected findings
  for tool in "${TOOLS[@]}"; do
    expected=("${KNOWN[@]}")
    [[ $tool != valgrind ]] || expected+=("${KNOWN_TO_VALGRIND[@]}")
    check "$tool" --stress --keep-going --json "$PWD.json" --log "$PWD.log" -- "$@"
    findings=$(jq -r '.findings[] |
      "\(.program // "" | sub(" .*"; "") | sub(".*/"; "")): \(.kind) in \(.function)"' "$PWD.json")
    has_only "$findings" "${expected[@]}"
    ((${#expected[@]} != 0 || status == 0 || status == ${MAY_EXIT:-0})) ||
      fail "status $status from: $*" "$(tail -n 30 <<<"$REPORT")"
    jq -e '.complete and .warnings == []' "$PWD.json" >/dev/null || refute "expected a whole check"
  done
}

# dune_suite FOLDER...: the same for the tests that dune has in these folders.
dune_suite() {
  local folders=("${@/#/@}")
  dune build "${folders[@]/%//all}"
  suite dune build --force "${folders[@]/%//runtest}"
}

# programs_suite TARGET...: the same for these programs, which dune builds.
programs_suite() {
  dune build "$@"
  # shellcheck disable=SC2016 # The inner shell expands it.
  suite sh -c 'for program; do "_check/default/$program" || failed=1; done; exit "${failed:-0}"' sh "$@"
}
