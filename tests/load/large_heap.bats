#!/usr/bin/env bats
# A heap of 12 GiB.

load ../lib/common

LIVE_MIB=12288
NEEDED_MIB=15360

# The least of what the machine has free and what this process's limits allow.
available_mib() {
  local group file
  group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
  {
    awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo
    ulimit -v
    ulimit -d
    for file in {"$group",/sys/fs/cgroup}/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
      [[ ! -r $file ]] || awk '$1 != "max" { printf "%.0f\n", $1 / 1024 }' "$file"
    done
  } | grep -v unlimited | sort -n | awk 'NR == 1 { printf "%d\n", $1 / 1024 }'
}

@test "a heap of 12 GiB with a block above 4 GiB is filled, half dropped, refilled and compacted" {
  ocaml4_only
  tree_only
  available=$(available_mib)
  ((available >= NEEDED_MIB)) ||
    fail "This test needs $NEEDED_MIB MiB of memory, and only $available MiB are available."
  TREEALLOC_TEST_TIMEOUT=${TREEALLOC_TEST_TIMEOUT:-1800} \
    run_ours "$(program native _tree "$BATS_TEST_DIRNAME/large_heap.ml")" "$LIVE_MIB"
  sed 's/^/# /' "$BATS_TEST_TMPDIR/ours.err" >&3
  holds "$(figure ours giant_mib) > 4096"
  holds "$(figure ours filled_live_mib) >= $LIVE_MIB"
  holds "$(figure ours refilled_live_mib) >= $LIVE_MIB"
  holds "$(figure ours dropped_live_mib) < $LIVE_MIB / 2"
  holds "$(figure ours refilled_heap_mib) < $(figure ours filled_heap_mib) * 11 / 10"
  holds "$(figure ours compacted_rss_mib) < $(figure ours refilled_rss_mib) * 4 / 5"
}
