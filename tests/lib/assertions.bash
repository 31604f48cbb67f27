# Assertions that show what they saw when they fail.

# fail LINE...: prints the lines, and fails the test.
fail() {
  printf '%s\n' "$@" >&2
  return 1
}

# contains TEXT PART
contains() {
  [[ $1 == *"$2"* ]] || fail "expected '$2' in:" "$1"
}

# lacks TEXT PART
lacks() {
  [[ $1 != *"$2"* ]] || fail "did not expect '$2' in:" "$1"
}

# holds EXPRESSION: an arithmetic assertion that shows its figures when it fails.
holds() {
  (($1)) || fail "does not hold: $1"
}

# nothing_left_in FOLDER: the command has removed its temporary files from FOLDER. It keeps
# treealloc-links-* on purpose: those links give a path without spaces to a build that has one.
nothing_left_in() {
  [[ -z $(ls -A --ignore='treealloc-links-*' "$1") ]] || fail "left behind:" "$(ls -A "$1")"
}
