#!/usr/bin/env bats
# Measuring never kills or stops a program, whatever the system denies it. The report then says what
# is missing.
# shellcheck disable=SC2016 # Conditions have jq's variables, and the inner shells expand theirs.

load helpers

needs_namespaces() {
  unshare -rmpf --mount-proc mount -t tmpfs none tmp 2>/dev/null ||
    skip "this user may not make namespaces here"
}

# with_small FOLDER OPTIONS: later commands find a tmpfs with these mount options at FOLDER.
with_small() {
  needs_namespaces
  with_launcher unshare -rm sh -c 'mount -t tmpfs -o "$1" none "$0" && shift && exec "$@"' "$1" "$2"
}

@test "time: two processes with the same pid in different namespaces are both measured" {
  needs_namespaces
  # Each is pid 1 and has a child that is pid 2. Neither ends before both have started.
  local script='mkfifo a b
    unshare -rpf "$0" meet 1000000 >a <b & first=$!
    unshare -rpf "$0" meet 1000000 <a >b && wait $first'
  timed --trace trace.json sh -c "$script" "$(built native)"
  is_coherent
  reports '.processes == 4 and .notes == [] and .lost_event_words == 0' \
    '[.timelines[].pid] | sort == [1, 1, 2, 2]' '.minor_words | near(32e6; 1e5)'
  satisfies trace.json '[.traceEvents[].pid] | unique | length == 4'
  is_ocaml5 || return 0
  mkdir rings && rm a b
  OCAML_RUNTIME_EVENTS_DIR=rings timed sh -c "$script" "$(built native)"
  reports '.processes == 4 and (.notes[0] | contains("unavailable"))' '.minor_words | near(32e6; 1e5)'
  nothing_left_in rings
}

@test "time: a child that is forked from C does not share its parent's ring" {
  OCAMLRUNPARAM=s=4k scene native fork_from_c 1000000
  is_coherent
  reports '.processes == 2 and .notes == []' '.minor_words | near(24e6; 1e5)' \
    '.pauses <= 2.1 * .minor_collections'
}

@test "time: a temporary folder with room for the record alone is enough" {
  with_small tmp size=520k
  OCAMLRUNPARAM=s=4k scene native counts 300000
  counts_agree
  is_coherent
  reports '.notes == []'
}

@test "time: a temporary folder that fills up during the run" {
  with_small tmp size=2m
  OCAMLRUNPARAM=s=4k scene native fill 1000000
  is_coherent
  reports '.processes == 1 and (.minor_words | near(8e6; 1e5))' \
    '.notes | any(contains("cannot write its measurements") and contains("No space left"))'
}

@test "time and tune: a temporary folder that is full from the start" {
  with_small tmp size=4k
  local script='head -c 4096 /dev/zero >"$TMPDIR/filler"; exec "$0" counts 30000'
  timed sh -c "$script" "$(built native)"
  reports '.processes == 0 and $own.minor_collections > 0' '.notes[0] | contains("No space left")'
  run -125 "${LAUNCHER[@]}" "$TREEALLOC" tune sh -c "$script" "$(built native)"
  contains "$output" "No space left"
  with_small tmp nr_inodes=2
  scene native counts 30000
  reports '.processes == 0 and $own.minor_collections > 0' '.notes[0] | contains("full or gone")'
}

@test "time: a folder for rings that is too small is not used" {
  ocaml5_only
  mkdir rings
  with_small rings size=64k
  OCAML_RUNTIME_EVENTS_DIR=rings OCAMLRUNPARAM=s=4k scene native fork 1000000
  reports '.processes == 2 and .gc_s == null' '.notes[0] | contains("unavailable")'
}

@test "time: a temporary folder that vanishes" {
  timed sh -c 'rm -r "$TMPDIR"/*; exec "$0" fork 1000000' "$(built native)"
  reports '.processes == 0' '.notes[0] | contains("full or gone")'
  scene native vanish 1000000
  reports '.notes | any(contains("full or gone"))'
}

@test "time: any limit on the size of files" {
  for bytes in 0 4096 1000000 100000000; do
    timed prlimit --fsize=$bytes "$(built native)" fork 1000000
    if ((bytes <= 4096)); then
      reports '.processes == 0' '.notes[0] | contains("File too large")'
    else
      reports '.processes == 2 and (.gc_s > 0 or (.notes[0] | contains("unavailable")))'
    fi
  done
  is_coherent
}

@test "time: a program with few descriptors, or none left when it forks" {
  for kind in native bytecode; do
    timed prlimit --nofile=5 "$(built $kind)" fork 100000 3>&- 4>&-
    reports '.processes == 2 and (.gc_s > 0 or (.notes[0] | contains("unavailable")))'
  done
  timed prlimit --nofile=64 "$(built native)" exhaust 1000000
  reports '.processes == 1' '.notes | any(contains("Too many open files"))'
}

@test "time: a daemon that closes every descriptor is measured, and its files are left alone" {
  timed prlimit --nofile=64 "$(built native)" close 1000000
  is_coherent
  reports '.processes == 2 and .notes == []'
  echo precious >file
  timed prlimit --nofile=64 "$(built native)" reuse 1000000 <>file
  reports '.processes == 2'
  [[ $(<file) == precious ]]
}

@test "time: a program that just fits its address space" {
  timed prlimit --as=330000000 "$(built native)" fork 1000000
  reports '.processes == 2 and (.gc_s > 0 or (.notes[0] | contains("unavailable")))'
}
