# For tests of the subcommands that preload a module into a program: run, time and tune.

# says TEXT: the last `run --separate-stderr` succeeded, and its stderr is one line from treealloc
# that contains TEXT.
# shellcheck disable=SC2154 # bats sets these.
says() {
  holds "$status == 0"
  [[ $stderr == "treealloc: "* && $stderr != *$'\n'* ]] || fail "not one line:" "$stderr"
  contains "$stderr" "$1"
}

# install_at FOLDER: copies the command and the libraries that it preloads, for the test to damage.
install_at() {
  mkdir -p "$1/bin" "$1/lib"
  cp "$TREEALLOC" "$1/bin"
  cp -R "$TREEALLOC_BUILD/lib/treealloc" "$1/lib"
}
