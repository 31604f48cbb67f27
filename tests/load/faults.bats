#!/usr/bin/env bats
# Each call for memory is refused in turn: faults.py judges the runs, and these tests see that it
# refused every kind of call and met every kind of outcome.

load ../lib/common

setup() {
  ocaml4_only
  tree_only
  export OCAMLRUNPARAM=s=32k
}

faulty() {
  program "$1" "$2" "$BATS_TEST_DIRNAME/faulty.ml"
}

# refuse_each COMMAND...
refuse_each() {
  TREEALLOC_TEST_TIMEOUT=${TREEALLOC_TEST_TIMEOUT:-900} \
    launch faults python3 "$BATS_TEST_DIRNAME/faults.py" "$@"
  sed 's/^/# /' "$BATS_TEST_TMPDIR/faults.err" >&3
  holds "$(figure faults missed) * 10 < $(figure faults runs)"
  saw unharmed recovered fatal mmap malloc calloc
}

# saw KEY...
saw() {
  local key count
  for key; do
    count=$(figure faults "$key")
    holds "$count > 0"
  done
}

@test "the program releases chunks, purges pages and compacts" {
  run_ours "$(faulty native _tree)"
  holds "$(figure ours released_chunks) > 0 && $(figure ours purged_bytes) > 0"
  holds "$(figure ours compactions) > 0"
}

@test "native code survives or stops clearly" {
  refuse_each "$(faulty native _tree)"
  saw madvise munmap
}

@test "so it does with chunks from malloc, which enter the page table" {
  FAULT_NO_ARENA=1 refuse_each "$(faulty native _tree)"
  saw munmap
}

@test "bytecode survives or stops clearly" {
  refuse_each "$(faulty custom _tree)"
  saw madvise munmap
}

@test "under treealloc run, a program goes on without the tree if it must" {
  refuse_each "$TREEALLOC_BUILD/bin/treealloc" run "$(faulty native stock)"
  saw detached
}

@test "the checker finds the heap sound, or says that it has no memory itself" {
  [[ -e $TREEALLOC_BUILD/lib/libasmrun_tree_check.a ]] || skip "this machine has no checker"
  refuse_each "$(faulty native _tree_check)"
  saw madvise munmap mprotect checker_stopped
}
